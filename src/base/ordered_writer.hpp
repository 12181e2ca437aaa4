#pragma once

#include "base/position.hpp"
#include "millrace/base/byte_writer.hpp"

namespace millrace::detail {

/// One thread's writer, whose output is later put in order of position.
class OrderedWriter : public ByteWriter {
 public:
  /// What is written between these two calls covers the positions from `first` up to `end`.
  virtual void begin(Position first) = 0;
  virtual void finish(Position end) = 0;
};

}  // namespace millrace::detail
