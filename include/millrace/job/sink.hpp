#pragma once

// What an output format provides. The user passes to write() something like this:
//
//     struct Sink {
//       FileOutput make_output(const Settings&) const;
//       struct Encoder {  // One for each thread.
//         Encoder(const Settings&, ByteWriter&);
//         void put(const auto& key, const auto& value);
//       };
//     };

#include <memory>
#include <string>

#include "millrace/io/compressor.hpp"

namespace millrace::detail {

/// A folder of part files.
struct FileOutput {
  std::string folder;
  std::string suffix;
  std::unique_ptr<Compressor> (*make_compressor)() = nullptr;  ///< Null for plain files.
};

}  // namespace millrace::detail
