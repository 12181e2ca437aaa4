#pragma once

#include <string>
#include <vector>

namespace millrace::detail {

struct Property {
  std::string name;
  std::string value;
  std::string origin;  ///< "file:line"
  bool is_final = false;
};

/// The properties of a Hadoop XML file and of the files it includes, in document order.
std::vector<Property> read_properties(const std::string& path);

}  // namespace millrace::detail
