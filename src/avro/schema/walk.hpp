#pragma once

#include <set>
#include <vector>

#include "millrace/avro/schema.hpp"

namespace millrace::avro::detail {

/// Whether test(node) holds for `root` or for any type within it.
bool any_within(const Node& root, auto test) {
  std::set<const Node*> seen{&root};
  for (std::vector<const Node*> open{&root}; !open.empty();) {
    const Node& node = *open.back();
    open.pop_back();
    if (test(node)) return true;
    for (const Node* child : node.children) {
      if (seen.insert(child).second) open.push_back(child);
    }
  }
  return false;
}

}  // namespace millrace::avro::detail
