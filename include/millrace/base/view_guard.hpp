#pragma once

#include <string_view>
#include <vector>

#include "millrace/base/bytes.hpp"

namespace millrace::detail {

/// Under AddressSanitizer, gives bytes an allocation of their own that ends at the next call, so
/// that user code which keeps a view too long is caught. Otherwise does nothing.
class ViewGuard {
 public:
  std::string_view operator()(std::string_view bytes) {
    if constexpr (kAddressSanitizer) {
      copy_ = std::vector<char>(bytes.begin(), bytes.end());
      return {copy_.data(), copy_.size()};
    }
    return bytes;
  }

 private:
  std::vector<char> copy_;
};

}  // namespace millrace::detail
