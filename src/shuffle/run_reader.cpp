#include "shuffle/run_reader.hpp"

#include <fmt/core.h>
#include <lz4.h>

#include <algorithm>
#include <array>

namespace millrace::detail {

// A block is read together with the next header, which may then lie in the buffer's padding.
static_assert(sizeof(BlockHeader) <= kPadding);

RunFile::RunFile(const ShuffleContext& context, Run run)
    : context_(context), run_(std::move(run)), file_(context.temp.at(run_.path).open()) {
  const std::size_t size = run_.file_size - run_.index_offset;
  index_block_ = context.pool.take(size);
  file_->read(run_.index_offset, {index_block_.data(), size});
  const auto header = load<BlockHeader>(index_block_.data());
  const std::string_view records(index_block_.data() + sizeof header, size - sizeof header);
  verify(header.checksum == block_checksum(header, records), run_.index_offset);
  for (const char* at = records.begin(); at < records.end(); at = RecordView(at).end()) {
    index_.push_back(at);
  }
}

std::uint64_t RunFile::offset_before(const Boundary& boundary) const {
  const auto after = std::ranges::partition_point(index_, [&](const char* entry) {
    return boundary.is_after(context_.order, RecordView(entry).key());
  });
  if (after == index_.begin()) return 0;
  return load<IndexValue>(RecordView(*std::prev(after)).value().data()).offset;
}

BlockHeader RunFile::read_header(std::uint64_t offset) const {
  std::array<char, sizeof(BlockHeader)> bytes{};
  file_->read(offset, bytes);
  return load<BlockHeader>(bytes.data());
}

BlockHeader RunFile::read_block(std::uint64_t offset, const BlockHeader& header, const Buffer& into,
                                Buffer& scratch) const {
  verify(header.stored_size <= header.raw_size && header.raw_size <= into.capacity(), offset);
  const bool compressed = header.stored_size < header.raw_size;
  if (compressed && scratch.capacity() < header.raw_size) {
    grow(scratch, 0, header.raw_size, context_.pool);
  }
  char* stored = compressed ? scratch.data() : into.data();
  file_->read(offset + sizeof header, {stored, header.stored_size + sizeof header});
  verify(header.checksum == block_checksum(header, {stored, header.stored_size}), offset);
  if (compressed) {
    const auto raw_size = static_cast<int>(header.raw_size);
    const auto stored_size = static_cast<int>(header.stored_size);
    verify(LZ4_decompress_safe(stored, into.data(), stored_size, raw_size) == raw_size, offset);
  }
  return load<BlockHeader>(stored + header.stored_size);
}

void RunFile::verify(bool sound, std::uint64_t offset) const {
  if (sound) return;
  throw IoError(
      fmt::format("{}: the spilled block at offset {} fails its checksum", run_.path, offset));
}

RunCursor::RunCursor(const ShuffleContext& context, const RunFile& file, Buffer& scratch)
    : order_(context.order),
      file_(file),
      scratch_(scratch),
      block_(context.pool.take(file.run().largest_block)) {}

void RunCursor::seek(const Boundary& from, const Boundary& to) {
  from_ = &from;
  to_ = &to;
  offset_ = file_.offset_before(from);
  header_ = file_.read_header(offset_);
  next_ = end_ = nullptr;
}

bool RunCursor::refill() {
  while (next_ == end_) {
    if (offset_ == file_.run().index_offset) return false;
    load_block();
    trim_block();
  }
  return true;
}

void RunCursor::load_block() {
  const BlockHeader following = file_.read_block(offset_, header_, block_, scratch_);
  next_ = block_.data();
  last_ = next_ + header_.last_record;
  end_ = next_ + header_.raw_size;
  offset_ += sizeof header_ + header_.stored_size;
  header_ = following;
}

void RunCursor::trim_block() {
  if (from_ != nullptr) {
    if (from_->is_after(order_, last_key())) {
      next_ = end_;
      return;
    }
    while (from_->is_after(order_, RecordView(next_).key())) next_ = RecordView(next_).end();
    from_ = nullptr;
  }
  if (to_->is_after(order_, last_key())) return;
  for (end_ = next_; to_->is_after(order_, RecordView(end_).key()); end_ = RecordView(end_).end()) {
    last_ = end_;
  }
  offset_ = file_.run().index_offset;
}

}  // namespace millrace::detail
