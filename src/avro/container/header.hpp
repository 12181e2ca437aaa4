#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/peeking_reader.hpp"
#include "millrace/avro/container.hpp"

namespace millrace::avro::detail {

inline constexpr std::string_view kMagic = "Obj\x01";
inline constexpr std::string_view kOldMagic{"Obj\0", 4};
inline constexpr std::string_view kSchemaKey = "avro.schema";
inline constexpr std::string_view kCodecKey = "avro.codec";

inline bool is_reserved(std::string_view key) { return key.starts_with("avro."); }

struct Header {
  Metadata metadata;
  Sync sync;
  Schema schema;
  std::string codec;
  std::uint64_t size;  ///< In bytes, the sync marker included.
  bool old_format;     ///< The file is in Avro 1.2's format, and can only be read from its start.

  [[nodiscard]] std::optional<std::string_view> find(std::string_view key) const;
  [[nodiscard]] std::string_view schema_json() const { return find(kSchemaKey).value_or(""); }
  /// To write a file like this one.
  [[nodiscard]] WriteOptions write_options() const;
};

/// Reads from the start of a file, and leaves `in` at its first block. Throws IoError.
Header read_header(PeekingReader& in, const std::string& name, std::size_t max_block_size);

/// A file in Avro 1.2's format, rewritten in today's. Throws Error.
std::string modernise(std::string_view file);

/// Throws BadData.
Metadata read_metadata(Reader& in);
std::optional<std::string_view> find_metadata(const Metadata& metadata, std::string_view key);

}  // namespace millrace::avro::detail
