#include "millrace/base/byte_writer.hpp"

namespace millrace::detail {

void ByteWriter::append_in_pieces(std::string_view bytes) {
  while (!bytes.empty()) {
    char* to = reserve(1);
    const std::size_t copied = bytes.copy(to, room());
    commit(to + copied);
    bytes.remove_prefix(copied);
  }
}

}  // namespace millrace::detail
