#include "avro/json/json_values.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "avro/json/json_text.hpp"
#include "base/strings.hpp"
#include "base/units.hpp"
#include "io/user_files.hpp"

namespace millrace::avro::detail {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::size_t kMaxValueSize = 256 * kMiB;
constexpr std::size_t kMaxLineSize = kMiB;

bool is_space(char byte) { return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t'; }

std::size_t end_of_value(std::string_view json) {
  if (json.front() == '"') return end_of_json_string(json, 0);
  if (json.front() != '{' && json.front() != '[') return json.find_first_of(" \t\r\n\"{[", 1);
  for (std::size_t at = 0, depth = 0; at < json.size();) {
    const char byte = json[at];
    at = byte == '"' ? end_of_json_string(json, at) : at + 1;
    if (byte == '{' || byte == '[') ++depth;
    if ((byte == '}' || byte == ']') && --depth == 0) return at;
  }
  return kNone;
}

std::size_t end_of_line(std::string_view text) {
  const std::size_t end = text.find('\n');
  return end == kNone && text.size() > kMaxLineSize ? 0 : end;
}

}  // namespace

JsonValues::JsonValues(const std::string& path)
    : name_(input_name(path)), in_(open_user_file(path), 0) {
  if (is_utf16(in_.peek(kEncodingSample))) refuse(kUtf16Refusal);
  if (in_.peek(0).starts_with(kByteOrderMark)) in_.skip(kByteOrderMark.size());
}

std::string_view JsonValues::read_until(auto find_end) {
  for (std::size_t wanted = 1;;) {
    const std::string_view text = in_.peek(wanted);
    const std::size_t end = find_end(text);
    if (end != kNone || text.size() < wanted) return text.substr(0, end);
    if (text.size() > kMaxValueSize) refuse("the value is larger than the limit of 256 MiB");
    wanted = std::min(2 * text.size(), kMaxValueSize + 1);
  }
}

void JsonValues::read(const Node& type, StringWriter& out) {
  // Finding a line's end is much faster than finding a value's, so that is tried for as long as it
  // works.
  std::string_view json = one_a_line_ ? read_until(end_of_line) : "";
  one_a_line_ = one_a_line_ && encoder_.parse(json);
  if (!one_a_line_) {
    json = read_until(end_of_value);
    if (!encoder_.parse(json))
      refuse(fmt::format("this is not valid JSON: {}", encoder_.parse_error()));
  }
  try {
    encoder_.encode(type, out);
  } catch (const BadJson& error) {
    refuse(error.what());
  }
  if (!one_a_line_) line_ += static_cast<std::uint64_t>(std::ranges::count(json, '\n'));
  in_.skip(json.size());
}

bool JsonValues::has_next() {
  for (std::string_view text = in_.peek(1); !text.empty(); text = in_.peek(1)) {
    if (!is_space(text.front())) return true;
    if (text.front() == '\n') ++line_;
    in_.skip(1);
  }
  return false;
}

void JsonValues::refuse(std::string_view cause) const {
  throw IoError(fmt::format("{}:{}: {}", name_, line_, cause));
}

}  // namespace millrace::avro::detail
