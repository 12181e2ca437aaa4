#include "cli/sort/line_key.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "millrace/base/error.hpp"
#include "millrace/record/encode.hpp"

namespace millrace::cli {
namespace {

bool is_blank(char byte) { return byte == ' ' || byte == '\t'; }
bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

std::size_t skip_while(std::string_view text, std::size_t at, auto test) {
  while (at < text.size() && test(text[at])) ++at;
  return at;
}

bool take(std::string_view& text, char byte) {
  const bool found = text.starts_with(byte);
  if (found) text.remove_prefix(1);
  return found;
}

std::string_view take_while(std::string_view& text, auto test) {
  const std::string_view taken = text.substr(0, skip_while(text, 0, test));
  text.remove_prefix(taken.size());
  return taken;
}

// A number of any length: its sign with the count of its whole digits, and then all its digits.
// Text that is no number counts as zero.
char* write_number(char* to, std::string_view text, bool reverse) {
  take_while(text, is_blank);
  const bool minus = take(text, '-');
  take_while(text, [](char byte) { return byte == '0'; });
  const std::string_view whole = take_while(text, is_digit);
  std::string_view fraction = take(text, '.') ? take_while(text, is_digit) : "";
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);

  constexpr std::size_t kPositive = 0x80;
  constexpr std::size_t kManyDigits = 0x7f;
  char* const start = to;
  *to++ = static_cast<char>(kPositive + std::min(whole.size(), kManyDigits));
  if (whole.size() >= kManyDigits) to = detail::encode(to, whole.size());
  to = detail::copy_padded(detail::copy_padded(to, whole), fraction);
  *to++ = '\0';
  const bool negative = minus && !(whole.empty() && fraction.empty());
  if (negative != reverse) detail::invert_padded(start, to);
  return to;
}

}  // namespace

LineKey::LineKey(const std::vector<std::string>& specs, std::optional<char> separator, Order order)
    : separator_(separator) {
  for (const std::string& spec : specs) parts_.push_back(parse(spec, order));
  if (specs.empty()) parts_.push_back(parse("1", order));
}

LineKey::Part LineKey::parse(std::string_view spec, Order order) {
  std::string_view rest = spec;
  bool valid = true;
  bool has_letters = false;
  Part part;
  const auto number = [&](std::size_t least) {
    const std::string_view digits = take_while(rest, is_digit);
    std::uint32_t value = 0;
    valid &=
        std::from_chars(digits.begin(), digits.end(), value).ec == std::errc() && value >= least;
    return std::size_t{value};
  };
  const auto place = [&](std::size_t default_character) {
    Place result{number(1), default_character};
    if (take(rest, '.')) result.character = number(default_character);
    for (const char letter :
         take_while(rest, [](char c) { return c == 'n' || c == 'r' || c == 'b'; })) {
      part.order.numeric |= letter == 'n';
      part.order.reverse |= letter == 'r';
      result.skips_blanks |= letter == 'b';
      has_letters = true;
    }
    return result;
  };
  part.first = place(1);
  if (take(rest, ',')) part.last = place(0);
  if (!valid || !rest.empty()) {
    throw UsageError(
        fmt::format("-k takes F[.C][bnr][,F[.C][bnr]], counted from 1, not \"{}\"", spec));
  }
  if (!has_letters) part.order = order;
  return part;
}

bool LineKey::is_whole_line() const {
  const auto& [first, last, order] = parts_.front();
  return first.field == 1 && first.character == 1 && !first.skips_blanks && !last &&
         !order.numeric && !order.reverse;
}

std::size_t LineKey::field_end(std::string_view line, std::size_t start) const {
  if (separator_) return std::min(line.find(*separator_, start), line.size());
  // Without a separator, a field includes the blanks before it.
  return skip_while(line, skip_while(line, start, is_blank), [](char c) { return !is_blank(c); });
}

std::size_t LineKey::field_start(std::string_view line, std::size_t field) const {
  std::size_t at = 0;
  for (; field > 1 && at < line.size(); --field) at = field_end(line, at) + (separator_ ? 1 : 0);
  return std::min(at, line.size());
}

std::string_view LineKey::select(std::string_view line, const Part& part) const {
  const auto offset = [&](const Place& place, std::size_t characters) {
    const std::size_t start = field_start(line, place.field);
    if (place.character == 0) return field_end(line, start);
    return std::min((place.skips_blanks ? skip_while(line, start, is_blank) : start) + characters,
                    line.size());
  };
  const std::size_t begin = offset(part.first, part.first.character - 1);
  const std::size_t end = part.last ? offset(*part.last, part.last->character) : line.size();
  return line.substr(begin, std::max(begin, end) - begin);
}

std::string_view LineKey::of(std::string_view line) const {
  static thread_local std::string scratch;
  constexpr std::size_t kMostAdded = 16;
  std::size_t size = 0;
  for (const Part& part : parts_) {
    const std::string_view text = select(line, part);
    const bool plain = !part.order.numeric && !part.order.reverse;
    if (plain && parts_.size() == 1) return text;

    const std::size_t room = size + (2 * text.size()) + kMostAdded + detail::kPadding;
    if (scratch.size() < room) scratch.resize(room);
    char* to = scratch.data() + size;
    if (part.order.numeric) {
      to = write_number(to, text, part.order.reverse);
    } else {
      to = plain ? detail::encode<false>(to, text) : detail::encode(to, Descending(text));
    }
    size = static_cast<std::size_t>(to - scratch.data());
  }
  return std::string_view(scratch).substr(0, size);
}

}  // namespace millrace::cli
