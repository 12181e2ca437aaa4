#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "millrace/avro/binary.hpp"
#include "millrace/avro/schema.hpp"

namespace millrace::avro {
namespace detail {

struct Plan;

/// What the reader's schema stands for. A C++ type fixes the unit of a time, and a derived schema
/// makes up the names of its enums and fixed types.
enum class ReaderKind : std::uint8_t { generic, generated, derived };

}  // namespace detail

/// How data of one schema is read as another, worked out once. It rewrites the writer's bytes as
/// the reader's, so every way of holding a record resolves alike. Cheap to copy; thread-safe.
///
/// The rules are Java's, except that decimals of different scales do not match. As in Java, what
/// cannot be resolved is an error only when data reaches it.
class Resolver {
 public:
  Resolver(const Schema& writer, const Schema& reader,
           detail::ReaderKind kind = detail::ReaderKind::generic);

  [[nodiscard]] const Schema& writer() const { return writer_; }
  [[nodiscard]] const Schema& reader() const { return reader_; }

  /// Whether the writer's bytes are the reader's already.
  [[nodiscard]] bool is_identity() const { return identity_; }

  /// A sentence for each thing that the writer may write and the reader cannot read.
  [[nodiscard]] std::vector<std::string> problems() const;

  /// A sentence for each difference that resolving bridges.
  [[nodiscard]] std::vector<std::string> changes() const;

  /// Rewrites one value. Throws BadData.
  void translate(detail::Reader& in, detail::ByteWriter& out) const;

 private:
  Schema writer_;
  Schema reader_;
  std::shared_ptr<const detail::Plan> plan_;
  bool identity_;
};

}  // namespace millrace::avro
