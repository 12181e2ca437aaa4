#include "millrace/avro/file.hpp"

#include <fmt/core.h>

#include "avro/container/block_reader.hpp"
#include "base/memory_pool.hpp"
#include "io/buffered_writer.hpp"
#include "io/location.hpp"
#include "io/user_files.hpp"

namespace millrace::avro::detail {
namespace {

Header header_to_append_to(const std::string& path, const Schema& schema) {
  Header header = BlockReader(path, kDefaultMaxBlockSize).header();
  if (header.old_format)
    throw Error(fmt::format("{}: a file in Avro 1.2's format cannot be appended to", path));
  if (!Resolver(schema, header.schema, ReaderKind::derived).is_identity()) {
    throw Error(fmt::format("{}: the file has another schema than the records to append", path));
  }
  const Location file = Location::resolve_local(path, {});
  const std::uint64_t last_marker = file.status().value_or(FileStatus{}).size - kSyncSize;
  Sync found{};
  file.open()->read(last_marker, found);
  if (found != header.sync) {
    throw IoError(fmt::format("{}: no sync marker ends the file at offset {}; repair it first",
                              path, last_marker));
  }
  return header;
}

}  // namespace

struct FileBlockReader::State {
  State(const std::string& path, const ReaderSchema& reader, std::size_t max_block_size)
      : blocks(path, max_block_size), resolver(reader.resolve(blocks.header().schema)) {}

  BlockReader blocks;
  Resolver resolver;
  MemoryPool pool{0};
  Buffer buffer;
  std::uint64_t offset = 0;
};

FileBlockReader::FileBlockReader(const std::string& path, const ReaderSchema& reader,
                                 std::size_t max_block_size)
    : state_(std::make_unique<State>(path, reader, max_block_size)) {}
FileBlockReader::~FileBlockReader() = default;

const Resolver& FileBlockReader::resolver() const { return state_->resolver; }
const Metadata& FileBlockReader::metadata() const { return state_->blocks.header().metadata; }

std::optional<Block> FileBlockReader::next() {
  state_->offset = state_->blocks.offset();
  return state_->blocks.next(state_->buffer, state_->pool);
}

void FileBlockReader::refuse(const BadData& error) const {
  state_->blocks.refuse(state_->offset, error.what());
}

struct FileBlockWriter::State {
  State(std::unique_ptr<WritableFile> file, const WriteOptions& options, const Sync& sync)
      : out(std::move(file)), blocks(out, options, sync) {}

  BufferedWriter out;
  BlockWriter blocks;
  int exceptions_at_start = std::uncaught_exceptions();
};

FileBlockWriter::FileBlockWriter(const std::string& path, std::string_view schema_json,
                                 const WriteOptions& options) {
  const Sync sync = random_sync();
  const std::string header = make_header(schema_json, options, sync);
  state_ = std::make_unique<State>(replace_user_file(path), options, sync);
  state_->out.append(header);
}

FileBlockWriter::FileBlockWriter(const std::string& path, const Schema& schema) {
  auto locked = append_to_user_file(path);
  const Header header = header_to_append_to(path, schema);
  state_ = std::make_unique<State>(std::move(locked), header.write_options(), header.sync);
}

FileBlockWriter::~FileBlockWriter() noexcept(false) {
  if (state_ && std::uncaught_exceptions() == state_->exceptions_at_start) close();
}

BlockWriter& FileBlockWriter::blocks() {
  if (!state_) throw Error("the Avro file has been closed");
  return state_->blocks;
}

void FileBlockWriter::close() {
  const std::unique_ptr<State> state = std::move(state_);
  if (!state) return;
  state->blocks.flush();
  state->out.close();
}

}  // namespace millrace::avro::detail
