#pragma once

#include <stdexcept>

namespace millrace {

/// Ends a job. User code may throw this or any other exception: the report adds the input file and
/// line, or the key being reduced.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file could not be read or written, or its contents are damaged. The message names the file.
class IoError : public Error {
 public:
  using Error::Error;
};

/// The command line is wrong. The program prints its usage and exits with 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace millrace

namespace mr = millrace;
