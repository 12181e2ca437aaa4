#include "millrace/format/text_output.hpp"

#include "config/keys.hpp"
#include "io/codec/codec.hpp"

namespace millrace::detail {

std::string text_separator(const Settings& settings) {
  return settings.get(keys::kOutputSeparator, "\t");
}

FileOutput TextSink::make_output(const Settings& settings) const {
  const Codec* codec = output_codec(settings);
  if (codec == nullptr) return {folder, ""};
  return {folder, std::string(codec->suffix), codec->make_compressor};
}

}  // namespace millrace::detail
