#include "avro/json/json_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "avro/json/json_text.hpp"
#include "base/strings.hpp"
#include "base/units.hpp"
#include "io/user_files.hpp"

namespace millrace::avro::detail {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::size_t kBatchSize = kMiB;
constexpr std::size_t kMaxValueSize = 256 * kMiB;
constexpr std::string_view kSpace = " \t\r\n";

// `json` starts with a value.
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

// No string holds a line feed, so one with no punctuation to join its two sides lies between
// values.
std::size_t last_break_between_values(std::string_view text) {
  for (std::size_t feed = text.rfind('\n'); feed != kNone;) {
    const std::size_t before = text.find_last_not_of(kSpace, feed);
    const std::size_t after = text.find_first_not_of(kSpace, feed);
    if (before == kNone) return feed + 1;
    if (after != kNone && std::string_view(",:[{").find(text[before]) == kNone &&
        std::string_view(",:]}").find(text[after]) == kNone) {
      return feed + 1;
    }
    feed = text.rfind('\n', before);
  }
  return 0;
}

std::size_t end_of_whole_values(std::string_view text) {
  if (const std::size_t end = last_break_between_values(text); end > 0) return end;
  for (std::size_t end = 0;;) {
    const std::size_t start = text.find_first_not_of(kSpace, end);
    if (start == kNone) return text.size();
    const std::size_t size = end_of_value(text.substr(start));
    if (size == kNone) return start;
    end = start + size;
  }
}

std::uint64_t count_line_feeds(std::string_view text) {
  std::uint64_t count = 0;
  for (std::size_t at = 0; at < text.size(); at += 64) {
    auto feeds = match_bytes(text.substr(at), [](Lanes lanes) { return lanes.equal('\n'); });
    count += static_cast<unsigned>(std::popcount(feeds));
  }
  return count;
}

}  // namespace

void JsonBatch::assign(std::string_view text, const std::string& file, std::uint64_t first_line) {
  text_.clear();
  text_.append(text);
  unread_ = text_.bytes();
  file_ = file;
  first_line_ = first_line;
}

bool JsonBatch::has_next() {
  while (!unread_.empty() && std::ranges::count(kSpace, unread_.front()) > 0)
    unread_.remove_prefix(1);
  return !unread_.empty();
}

void JsonBatch::read(const Node& type, StringWriter& out) {
  // A line's end is found much faster than a value's, so that is tried for as long as it works.
  std::string_view json = one_a_line_ ? unread_.substr(0, unread_.find('\n')) : "";
  one_a_line_ = one_a_line_ && encoder_.parse(json);
  if (!one_a_line_) {
    json = unread_.substr(0, end_of_value(unread_));
    if (!encoder_.parse(json))
      refuse(fmt::format("this is not valid JSON: {}", encoder_.parse_error()));
  }
  try {
    encoder_.encode(type, out);
  } catch (const BadJson& error) {
    refuse(error.what());
  }
  unread_.remove_prefix(json.size());
}

void JsonBatch::refuse(std::string_view cause) const {
  const std::uint64_t line =
      first_line_ + count_line_feeds({text_.bytes().begin(), unread_.begin()});
  throw IoError(fmt::format("{}:{}: {}", file_, line, cause));
}

JsonFile::JsonFile(const std::string& path)
    : name_(input_name(path)), in_(open_user_file(path), 0) {
  if (is_utf16(in_.peek(kEncodingSample))) refuse(kUtf16Refusal);
  if (in_.peek(0).starts_with(kByteOrderMark)) in_.skip(kByteOrderMark.size());
}

bool JsonFile::read(JsonBatch& batch) {
  for (std::size_t wanted = kBatchSize; wanted <= kMaxValueSize; wanted *= 2) {
    std::string_view text = in_.peek(wanted).substr(0, wanted);
    if (text.empty()) return false;
    if (text.size() == wanted) text = text.substr(0, end_of_whole_values(text));
    if (text.empty()) continue;
    batch.assign(text, name_, line_);
    line_ += count_line_feeds(text);
    in_.skip(text.size());
    return true;
  }
  refuse("the value is larger than the limit of 256 MiB");
}

void JsonFile::refuse(std::string_view cause) const {
  throw IoError(fmt::format("{}:{}: {}", name_, line_, cause));
}

}  // namespace millrace::avro::detail
