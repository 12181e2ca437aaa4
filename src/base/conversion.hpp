#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>

#include "millrace/base/byte_writer.hpp"

namespace millrace::detail {

/// One thread's part in turning one stream into another.
class Converter {
 public:
  virtual ~Converter() = default;
  /// Takes the next batch of the input; false at its end. One thread at a time is in here.
  virtual bool read() = 0;
  /// Writes what the batch becomes.
  virtual void convert() = 0;
};

/// Converts on several threads, each with the converter that make(writer) gives. What reaches
/// write() is what one thread would have written, up to the first failure, which is then thrown.
void convert_in_order(std::size_t threads,
                      const std::function<std::unique_ptr<Converter>(ByteWriter&)>& make,
                      const std::function<void(std::string_view)>& write);

}  // namespace millrace::detail
