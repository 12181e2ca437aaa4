#pragma once

#include <fmt/core.h>

#include "millrace/base/error.hpp"

namespace millrace::avro::detail {

/// Counts one level of a walk over a schema. Names let types nest far deeper than their JSON does.
class Nesting {
 public:
  static constexpr int kLimit = 500;

  explicit Nesting(int& depth) : depth_(depth) {
    if (depth_ == kLimit) throw Error(fmt::format("the schema nests more than {} deep", kLimit));
    ++depth_;
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  int& depth_;
};

}  // namespace millrace::avro::detail
