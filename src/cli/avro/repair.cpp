#include "cli/avro/repair.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <filesystem>

#include "cli/avro/shared.hpp"

namespace millrace::cli {
namespace {

using avro::detail::FileBlockWriter;

class Repair {
 public:
  Repair(BlockFile& file, std::string mode, FileBlockWriter* out)
      : file_(file), mode_(std::move(mode)), out_(out) {}

  /// Returns the report.
  std::string run() {
    report_ = fmt::format("Recovering file: {}\n", file_.name());
    while (salvage_block()) {
    }
    report_ += fmt::format(
        "File Summary: \n  Number of blocks: {} Number of corrupt blocks: {}\n"
        "  Number of records: {} Number of corrupt records: {}\n",
        good_blocks_ + bad_blocks_, bad_blocks_, good_records_ + bad_records_, bad_records_);
    if (out_ != nullptr) report_ += fmt::format("  Number of records written {}\n", written_);
    return report_;
  }

 private:
  // A block is good if its records decode and fill it exactly, even if the marker after it is
  // damaged.
  bool salvage_block() {
    std::optional<BlockFile::Stored> block;
    try {
      block = file_.peek();
      if (!block) return false;
      file_.check(*block);
    } catch (const avro::detail::BadBlock& error) {
      report_ += fmt::format("Corrupt block: {}\n", error.what());
      ++bad_blocks_;
      bad_records_ += block && block->has_marker ? block->count : 0;
      damaged_ = true;
      return file_.pass_next_marker();
    }
    // Without a marker, a stretch of zeros would pass for an empty block.
    if (!block->has_marker && block->count == 0) return pass_rubbish();
    ++good_blocks_;
    good_records_ += block->count;
    if (out_ != nullptr && mode_ != (damaged_ ? "prior" : "after")) {
      out_->blocks().write_compressed_block(block->count, block->bytes);
      written_ += block->count;
    }
    if (block->has_marker) {
      file_.pass(*block);
      return true;
    }
    report_ += fmt::format("Damaged sync marker after the block at offset {}\n", block->offset);
    damaged_ = true;
    file_.pass_damaged_marker(*block);
    return true;
  }

  bool pass_rubbish() {
    report_ += fmt::format("Corrupt block: {}: it holds no records\n",
                           avro::detail::place_of_block(file_.name(), file_.offset()));
    ++bad_blocks_;
    damaged_ = true;
    return file_.pass_next_marker();
  }

  BlockFile& file_;
  std::string mode_;
  FileBlockWriter* out_;
  std::string report_;
  bool damaged_ = false;
  std::size_t good_blocks_ = 0;
  std::size_t bad_blocks_ = 0;
  std::size_t good_records_ = 0;
  std::size_t bad_records_ = 0;
  std::size_t written_ = 0;
};

}  // namespace

int repair(Driver& driver, Args args) {
  const Flags flags(args, {"o:"});
  const std::string mode = flags.get("o").value_or("all");
  if (mode != "all" && mode != "prior" && mode != "after" && mode != "report") {
    throw UsageError("-o takes all, prior, after or report");
  }
  const std::vector<std::string>& paths = flags.operands(mode == "report" ? 1 : 2, 2);
  BlockFile file(paths[0], driver);
  std::optional<FileBlockWriter> out;
  if (mode != "report") {
    std::error_code absent;
    if (std::filesystem::equivalent(paths[0], paths[1], absent))
      throw UsageError("the output must not be the damaged file");
    out.emplace(paths[1], file.header().schema_json(), file.header().write_options());
  }
  const std::string report = Repair(file, mode, out ? &*out : nullptr).run();
  if (out) out->close();
  out&& paths[1] == "-" ? void(std::fputs(report.c_str(), stderr)) : print(report);
  return 0;
}

}  // namespace millrace::cli
