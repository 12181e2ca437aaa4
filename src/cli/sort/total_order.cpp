#include "cli/sort/total_order.hpp"

#include <boost/algorithm/hex.hpp>

#include "millrace/record/decode.hpp"

namespace millrace::cli {
namespace {

constexpr std::string_view kSplitPoints = "sort.split.points";

}  // namespace

void save_split_points(const std::vector<std::string>& points, Settings& settings) {
  std::string bytes;
  detail::append_encoded(bytes, points);
  settings.set(kSplitPoints, boost::algorithm::hex(bytes));
}

// Read as written, since it may be longer than a value that is expanded.
std::vector<std::string> load_split_points(const Settings& settings) {
  const std::string& text = settings.entries().at(std::string(kSplitPoints)).value;
  return detail::Decoder().decode<std::vector<std::string>>(boost::algorithm::unhex(text));
}

}  // namespace millrace::cli
