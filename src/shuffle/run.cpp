#include "shuffle/run.hpp"

#include <isa-l/crc.h>

namespace millrace::detail {

std::uint32_t block_checksum(const BlockHeader& header, std::string_view stored) {
  const auto extend = [](std::uint32_t checksum, std::string_view bytes) {
    auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
    return crc32_iscsi(data, static_cast<int>(bytes.size()), checksum);
  };
  const std::string_view fields(reinterpret_cast<const char*>(&header), sizeof header);
  return extend(extend(UINT32_MAX, fields.substr(sizeof header.checksum)), stored);
}

}  // namespace millrace::detail
