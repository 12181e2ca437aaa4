#include <cmath>
#include <limits>

#include "millrace/record/compare.hpp"
#include "millrace/record/decode.hpp"
#include "millrace/record/hash.hpp"
#include "support/sandbox.hpp"

namespace millrace::test {
namespace {

using namespace std::string_literals;

enum class Level : std::int8_t { low = -1, high = 1 };

struct Inner {
  std::optional<std::string> name;
  Descending<std::int16_t> rank;
  auto operator<=>(const Inner&) const = default;
};

struct Outer {
  Descending<std::vector<std::string>> tags;
  Inner inner;
  std::array<bool, 2> flags;
  Descending<std::pair<Descending<std::string>, Level>> twice;
  std::string last;
  auto operator<=>(const Outer&) const = default;
};

// Few distinct values, so that ties are common, and all the bytes that the encoding treats
// specially.
template <class T>
T make(Random& random) {
  if constexpr (std::same_as<T, std::string>) {
    return random.text(random.below(random.one_of({3U, 3U, 100U})), "\0\1\2a\xfe\xff"s);
  } else if constexpr (std::same_as<T, bool>) {
    return random.below(2) == 0;
  } else if constexpr (std::same_as<T, Level>) {
    return random.one_of({Level::low, Level::high});
  } else if constexpr (std::integral<T>) {
    using Limits = std::numeric_limits<T>;
    return random.one_of<T>({Limits::min(), 0, 1, Limits::max(), static_cast<T>(random.bits())});
  } else if constexpr (detail::Optional<T>) {
    return random.below(3) == 0 ? T() : T(make<typename T::value_type>(random));
  } else if constexpr (detail::Sequence<T>) {
    T elements;
    while (random.below(2) == 0) elements.push_back(make<typename T::value_type>(random));
    return elements;
  } else if constexpr (detail::Reversed<T>) {
    return make<decltype(T::value)>(random);
  } else {
    return detail::with_indices<detail::kFieldCount<T>>(
        [&](auto... index) { return T{make<detail::Field<index, T>>(random)...}; });
  }
}

std::string encoded(const auto& value) {
  std::string bytes;
  detail::append_encoded(bytes, value);
  return bytes;
}

template <class T>
class Encoded : public testing::Test {};
using Types = testing::Types<std::int8_t, std::uint32_t, std::int64_t, std::string,
                             Descending<std::string>, Descending<std::uint8_t>,
                             std::vector<std::vector<bool>>, std::optional<std::optional<int>>,
                             std::tuple<std::string, std::string, int>, Outer>;
TYPED_TEST_SUITE(Encoded, Types, );

TYPED_TEST(Encoded, RoundTripsAndSortsAsTheValuesDo) {
  Random random(1);
  for (int round = 0; round < 5000; ++round) {
    const auto a = make<TypeParam>(random);
    const auto b = make<TypeParam>(random);
    const std::string bytes = encoded(a);
    ASSERT_TRUE(detail::Decoder().decode<TypeParam>(bytes) == a);
    ASSERT_EQ(bytes.size(), detail::encoded_size<detail::Measure::exact>(a));
    ASSERT_TRUE((bytes <=> encoded(b)) == (a <=> b));
    ASSERT_TRUE(compare(a, b) == (a <=> b));
  }
}

TEST(Encoding, FloatingPointHasJavasOrder) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::vector<double> rising{-kInfinity, -1.5, -5e-324, -0.0, 0.0, 2.0, kInfinity, NAN};
  for (std::size_t i = 1; i < rising.size(); ++i) {
    EXPECT_LT(encoded(rising[i - 1]), encoded(rising[i]));
    EXPECT_GT(encoded(Descending(rising[i - 1])), encoded(Descending(rising[i])));
    EXPECT_EQ(
        detail::Decoder().decode<Descending<double>>(encoded(Descending(rising[i - 1]))).value,
        rising[i - 1]);
  }
  EXPECT_EQ(encoded(-NAN), encoded(NAN));
}

TEST(Encoding, ViewsOfEscapedStringsAreAllValidAtOnce) {
  using Views = std::vector<std::string_view>;
  const Strings texts(40, "a\0b"s);
  const std::string bytes = encoded(texts);
  detail::Decoder decoder;
  EXPECT_EQ(decoder.decode<Views>(bytes), Views(texts.begin(), texts.end()));
}

TEST(HashCode, IsHadoops) {
  const auto hash = [](const auto& value) { return static_cast<std::int32_t>(hash_code(value)); };
  EXPECT_EQ(hash(""s), 1);
  EXPECT_EQ(hash("a"s), 128);
  EXPECT_EQ(hash("hello"s), 127791473);
  EXPECT_EQ(hash("é"s), -1017);
  EXPECT_EQ(hash(std::int8_t{-3}), -3);
  EXPECT_EQ(hash((std::int64_t{7} << 32) + 5), 5);
  EXPECT_EQ(hash(1.0), 0);
  EXPECT_EQ(hash(1.0F), 0x3f800000);
  EXPECT_EQ(hash(true), 0);
  EXPECT_EQ(hash(false), 1);
  EXPECT_EQ(hash(None{}), 0);
  EXPECT_EQ(hash_partition("hello"s, 7), 5);
  EXPECT_EQ(hash_partition(-1, 10), 7);
}

}  // namespace
}  // namespace millrace::test
