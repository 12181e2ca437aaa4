#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::cli {

/// Makes from a line the bytes that sort as `LC_ALL=C sort` would sort it.
class LineKey {
 public:
  struct Order {
    bool numeric = false;
    bool reverse = false;
  };

  /// `specs` are the values of -k; without any, the whole line is the key. `order` is for those
  /// with no letters of their own. Throws UsageError for a spec that does not parse.
  LineKey(const std::vector<std::string>& specs, std::optional<char> separator, Order order);

  /// Whether every line is its own key.
  [[nodiscard]] bool is_whole_line() const;

  /// The result lasts no longer than `line`, or until this thread's next call.
  [[nodiscard]] std::string_view of(std::string_view line) const;

 private:
  /// Both count from 1. At the end of a key, character 0 is the end of the field.
  struct Place {
    std::size_t field;
    std::size_t character;
    bool skips_blanks = false;
  };
  struct Part {
    Place first{1, 1};
    std::optional<Place> last;
    Order order;
  };

  static Part parse(std::string_view spec, Order order);
  [[nodiscard]] std::string_view select(std::string_view line, const Part& part) const;
  [[nodiscard]] std::size_t field_start(std::string_view line, std::size_t field) const;
  [[nodiscard]] std::size_t field_end(std::string_view line, std::size_t start) const;

  std::vector<Part> parts_;
  std::optional<char> separator_;
};

}  // namespace millrace::cli
