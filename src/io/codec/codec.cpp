#include "io/codec/codec.hpp"

#include <array>

#include "base/strings.hpp"
#include "config/keys.hpp"

namespace millrace::detail {
namespace {

constexpr std::array kCodecs = {&kGzip, &kDeflate, &kBzip2, &kZstd, &kSnappy, &kLz4};

}  // namespace

const Codec* codec_of_file(std::string_view path) {
  const std::string lower = lower_case(path);
  for (const Codec* codec : kCodecs) {
    if (lower.ends_with(codec->suffix)) return codec;
  }
  return nullptr;
}

const Codec* output_codec(const Settings& settings) {
  if (!settings.get_bool(keys::kCompress, false)) return nullptr;
  std::string name = lower_case(trimmed(settings.get(keys::kCodec, "deflate")));
  constexpr std::string_view kPackage = "org.apache.hadoop.io.compress.";
  if (name.starts_with(kPackage)) name.erase(0, kPackage.size());
  for (const Codec* codec : kCodecs) {
    if (name == codec->name || name == lower_case(codec->java_class)) return codec;
  }
  if (name == "deflatecodec") return &kDeflate;  // Hadoop's second name for DefaultCodec.
  settings.reject(keys::kCodec,
                  "gzip, deflate, bzip2, zstd, snappy, lz4 or Hadoop's class for one");
}

}  // namespace millrace::detail
