#include "avro/random_data.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "millrace/avro/binding.hpp"

namespace millrace::avro::detail {
namespace {

// From here on arrays and maps are empty and unions take their simplest branch, so recursion ends.
constexpr int kDeep = 6;
constexpr std::size_t kLongestText = 40;
constexpr std::size_t kMillisPerDay = 86'400'000;

}  // namespace

std::string RandomData::text(std::size_t size, char first, std::size_t choices) {
  std::string result(size, '\0');
  for (char& byte : result)
    byte = static_cast<char>(static_cast<std::size_t>(first) + below(choices));
  return result;
}

// The logical types for which not every value of the base type is valid, or a likely one.
bool RandomData::write_logical(ByteWriter& out, const Node& type) {
  const auto unscaled = [&](int digits) {
    std::size_t end = 1;
    for (int digit = 0; digit < std::min(digits, 18); ++digit) end *= 10;
    return decimal_bytes(below(end), type.size, 38);
  };
  if (type.logical == Logical::decimal) {
    type.type == Type::fixed ? out.append(unscaled(type.precision))
                             : write_bytes(out, unscaled(type.precision));
  } else if (type.logical == Logical::big_decimal) {
    Binding<BigDecimal>::write(out, {unscaled(18), static_cast<std::int32_t>(below(10))});
  } else if (type.logical == Logical::uuid && type.type == Type::string) {
    const std::uint64_t high = random_();
    const std::uint64_t low = random_();
    write_bytes(out, fmt::format("{:08x}-{:04x}-4{:03x}-8{:03x}-{:012x}", high >> 32, high & 0xffff,
                                 (high >> 16) & 0xfff, low >> 52, low & low_bits(48)));
  } else if (type.logical == Logical::date) {
    write_size(out, below(30'000));
  } else if (type.logical > Logical::date) {
    write_size(out,
               below(kMillisPerDay * (type.logical >= Logical::timestamp_millis ? 30'000 : 1)));
  } else {
    return false;
  }
  return true;
}

std::size_t RandomData::choose_branch(const Node& type, int depth) {
  if (type.children.empty()) throw Error("an empty union has no values");
  const auto simple = std::ranges::find_if(
      type.children, [](const Node* branch) { return branch->type != Type::record; });
  if (depth < kDeep || simple == type.children.end()) return below(type.children.size());
  return static_cast<std::size_t>(simple - type.children.begin());
}

void RandomData::write(ByteWriter& out, const Node& type, int depth) {
  if (depth > kMaxDepth) throw Error(fmt::format("a value of {} would never end", type.name));
  if (write_logical(out, type)) return;
  switch (type.type) {
    case Type::null:
      return;
    case Type::boolean:
      return write_raw(out, below(2) == 0);
    case Type::int32:
      return write_long(out, static_cast<std::int32_t>(random_()));
    case Type::int64:
      return write_long(out, static_cast<std::int64_t>(random_()));
    case Type::float32:
      return write_raw(out, static_cast<float>(random_() >> 40) / 0x1p24F);
    case Type::float64:
      return write_raw(out, static_cast<double>(random_() >> 11) / 0x1p53);
    case Type::bytes:
      return write_bytes(out, text(below(kLongestText), 0, 256));
    case Type::string:
      return write_bytes(out, text(below(kLongestText), 'a', 26));
    case Type::fixed:
      return out.append(text(type.size, 0, 256));
    case Type::enumeration:
      if (type.symbols.empty()) throw Error(fmt::format("the enum {} has no symbols", type.name));
      return write_size(out, below(type.symbols.size()));
    case Type::record:
      for (const Node* field : type.children) write(out, *field, depth + 1);
      return;
    case Type::union_of: {
      const std::size_t branch = choose_branch(type, depth);
      write_size(out, branch);
      return write(out, *type.children[branch], depth);
    }
    case Type::array:
    case Type::map:
      write_items(out, std::vector<None>(depth < kDeep ? below(5) : 0), [&](None /*item*/) {
        if (type.type == Type::map) write_bytes(out, text(8 + below(kLongestText), 'a', 26));
        write(out, *type.children.front(), depth + 1);
      });
  }
}

}  // namespace millrace::avro::detail
