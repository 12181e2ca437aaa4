#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "millrace/job/job.hpp"

namespace millrace::cli {

/// A command's own options, which may stand anywhere among its operands. Mistakes are UsageErrors.
class Flags {
 public:
  /// Each name ends with ":" if it takes a value, or with "::" if it may.
  Flags(Args args, const std::vector<std::string>& names);

  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  [[nodiscard]] std::vector<std::string> all(const std::string& name) const;
  /// The last one given.
  [[nodiscard]] std::optional<std::string> get(const std::string& name) const;
  [[nodiscard]] std::optional<std::int64_t> get_int(const std::string& name,
                                                    std::int64_t least = 0) const;

  [[nodiscard]] const std::vector<std::string>& operands() const { return operands_; }
  /// Insists on their number.
  [[nodiscard]] const std::vector<std::string>& operands(std::size_t least, std::size_t most) const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
  std::vector<std::string> operands_;
};

}  // namespace millrace::cli
