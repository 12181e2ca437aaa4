#pragma once

// A run is an immutable file of sorted records: a series of blocks, and then one more block whose
// records are the index. A block is a BlockHeader and its records, compressed with LZ4 if that
// pays.

#include <cstdint>
#include <string>
#include <string_view>

#include "base/position.hpp"

namespace millrace::detail {

/// All that is needed to merge a run, in any process.
struct Run {
  std::string path;
  Position first;  ///< The run holds all map output from `first` up to `end`, and no other.
  Position end;
  std::uint64_t raw_bytes = 0;
  std::uint64_t index_offset = 0;
  std::uint64_t file_size = 0;
  std::uint64_t largest_block = 0;  ///< Not compressed.
  std::uint64_t most_records = 0;   ///< In one block.
};

/// A block holds records of one partition only.
struct BlockHeader {
  std::uint32_t checksum;  ///< CRC-32C of the rest of the header and of the stored bytes.
  std::uint32_t partition;
  std::uint32_t raw_size;
  std::uint32_t stored_size;  ///< Equal to raw_size if the block is not compressed.
  std::uint32_t last_record;  ///< Its offset.
};

/// The value of an index record, whose key is the first key of a block.
struct IndexValue {
  std::uint64_t offset;
  std::uint64_t raw_bytes;  ///< Of the blocks from here up to the next one in the index.
};

std::uint32_t block_checksum(const BlockHeader& header, std::string_view stored);

}  // namespace millrace::detail
