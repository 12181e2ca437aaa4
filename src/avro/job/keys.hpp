#pragma once

// Hadoop's settings for Avro. Where there are two, the second is that of the old API.

#include <fmt/core.h>

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "millrace/avro/schema.hpp"
#include "millrace/config/settings.hpp"

namespace millrace::avro::detail {

inline constexpr std::array<std::string_view, 2> kInputSchemaKeys{"avro.schema.input.key",
                                                                  "avro.input.schema"};
inline constexpr std::array<std::string_view, 2> kOutputKeySchemaKeys{"avro.schema.output.key",
                                                                      "avro.output.schema"};
inline constexpr std::array<std::string_view, 1> kOutputValueSchemaKeys{"avro.schema.output.value"};
inline constexpr std::string_view kIgnoreOtherSuffixes =
    "avro.mapred.ignore.inputs.without.extension";
inline constexpr std::string_view kOutputCodec = "avro.output.codec";
inline constexpr std::string_view kSyncInterval = "avro.mapred.sync.interval";
inline constexpr std::string_view kTextMetadata = "avro.meta.text.";
inline constexpr std::string_view kBinaryMetadata = "avro.meta.binary.";

/// From the first of the keys that is set.
inline std::optional<Schema> schema_setting(const Settings& settings,
                                            std::span<const std::string_view> keys) {
  for (const std::string_view key : keys) {
    try {
      if (const auto json = settings.find(key)) return Schema::parse(*json);
    } catch (const Error& error) {
      throw Error(fmt::format("the setting {}: {}", key, error.what()));
    }
  }
  return std::nullopt;
}

}  // namespace millrace::avro::detail
