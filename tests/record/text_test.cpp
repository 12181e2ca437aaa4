#include <cmath>
#include <limits>
#include <sstream>

#include "millrace/record/parse.hpp"
#include "millrace/record/text_form.hpp"
#include "support/sandbox.hpp"

namespace millrace::test {
namespace {

class FixedWriter final : public detail::ByteWriter {
 public:
  FixedWriter() { set_room(bytes_.data(), bytes_.size() - detail::kPadding); }
  [[nodiscard]] std::string text() const { return {bytes_.data(), std::as_const(*this).end()}; }

 private:
  [[nodiscard]] const char* end() const { return cursor(); }
  void make_room(std::size_t /*size*/) override { FAIL() << "the text is too long"; }

  std::array<char, 256> bytes_{};
};

std::string printed(const auto& value) {
  FixedWriter out;
  TextWriter(out, "\t") << value;
  return out.text();
}

TEST(TextForm, FloatingPointIsAsInJava) {
  EXPECT_EQ(printed(100.0), "100.0");
  EXPECT_EQ(printed(0.001), "0.001");
  EXPECT_EQ(printed(1e-4), "1.0E-4");
  EXPECT_EQ(printed(9999999.0), "9999999.0");
  EXPECT_EQ(printed(1e7), "1.0E7");
  EXPECT_EQ(printed(-1.2345e100), "-1.2345E100");
  EXPECT_EQ(printed(-0.0), "-0.0");
  EXPECT_EQ(printed(0.1F), "0.1");
  EXPECT_EQ(printed(NAN), "NaN");
  EXPECT_EQ(printed(-INFINITY), "-Infinity");
}

TEST(TextForm, Composites) {
  EXPECT_EQ(
      printed(std::tuple(true, 'x', std::int8_t{-5}, std::optional<int>(), std::vector{1, 2})),
      "true\tx\t-5\t\t1,2");
}

TEST(Integers, PrintAndParseAsTheStandardLibraryDoes) {
  Random random(2);
  std::vector<std::int64_t> numbers{INT64_MIN, INT64_MAX};
  for (std::int64_t power = 1; power <= 10'000'000'000; power *= 10) {
    numbers.insert(numbers.end(), {power, power - 1, -power, 1 - power});
  }
  for (std::int64_t i = 0; i < 10'000; ++i) {
    numbers.insert(numbers.end(),
                   {i * 10'001, static_cast<std::int64_t>(random.bits()) >> random.below(64)});
  }
  for (const std::int64_t number : numbers) {
    ASSERT_EQ(printed(number), std::to_string(number));
    ASSERT_EQ(parse<std::int64_t>(std::to_string(number)), number);
  }
  EXPECT_EQ(printed(UINT64_MAX), "18446744073709551615");
}

TEST(Parse, TakesSignsAndRefusesAllElse) {
  EXPECT_EQ(parse<int>("+0022"), 22);
  EXPECT_EQ(parse<int>("+000000022"), 22);
  EXPECT_EQ(parse<double>("+1.5e3"), 1500);
  for (const char* text :
       {"", "-", "+", "+-1", "--1", " 1", "1 ", "1.0", "1:", "/1", "1\xb1", ",1"}) {
    EXPECT_THAT(error_of([&] { parse<int>(text); }), HasSubstr("is not a whole number")) << text;
  }
  EXPECT_THAT(error_of([] { parse<std::int8_t>("128"); }), HasSubstr("out of range"));
  EXPECT_NE(error_of([] { parse<unsigned>("-1"); }), "no error");
}

TEST(Words, AreThoseOfAStream) {
  Random random(3);
  for (std::size_t round = 0; round < 3000; ++round) {
    const std::string line = random.text(
        round % 200,
        random.one_of({"ab \t\n\v\f\r\b\x0e\xa0", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa ", " "}));
    std::istringstream stream(line);
    Strings found;
    for (const std::string_view word : words(line)) found.emplace_back(word);
    ASSERT_EQ(found, Strings(std::istream_iterator<std::string>(stream), {}));
    ASSERT_EQ(is_blank(line), found.empty());
  }
  EXPECT_TRUE(words({}).begin() == std::default_sentinel);
}

TEST(Split, FindsFieldsOfAnyLength) {
  Random random(4);
  for (int round = 0; round < 3000; ++round) {
    Strings fields(3);
    for (std::string& field : fields)
      field = random.text(random.below(random.one_of({2U, 140U})), "ab");
    const std::string line = fields[0] + ',' + fields[1] + ',' + fields[2];
    ASSERT_THAT(split<3>(line, ','), testing::ElementsAreArray(fields));
    ASSERT_THAT(error_of([&] { split<2>(line, ','); }), HasSubstr("but found 3"));
    ASSERT_THAT(error_of([&] { split<4>(line, ','); }), HasSubstr("but found 3"));
  }
}

}  // namespace
}  // namespace millrace::test
