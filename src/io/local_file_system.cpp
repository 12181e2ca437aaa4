#include <sys/stat.h>

#include <filesystem>

#include "base/units.hpp"
#include "io/local_scratch.hpp"
#include "io/posix.hpp"
#include "millrace/io/file_system.hpp"

namespace millrace {
namespace detail {
namespace {

class LocalReadableFile final : public ReadableFile {
 public:
  explicit LocalReadableFile(std::string path) : path_(std::move(path)), file_(path_, O_RDONLY) {
    if (!file_.is_open()) throw_io_error("open", path_);
  }

  void read(std::uint64_t offset, std::span<char> into) const override {
    while (!into.empty()) {
      const ssize_t got =
          pread(file_.number(), into.data(), into.size(), static_cast<off_t>(offset));
      if (got == 0) {
        throw IoError(fmt::format("{}: the file was cut short before offset {}", path_, offset));
      }
      if (got < 0) {
        if (errno == EINTR) continue;
        throw_io_error("read", fmt::format("{} at offset {}", path_, offset));
      }
      offset += static_cast<std::size_t>(got);
      into = into.subspan(static_cast<std::size_t>(got));
    }
  }

 private:
  std::string path_;
  Descriptor file_;
};

class LocalWritableFile final : public WritableFile {
 public:
  LocalWritableFile(std::string path, Lifetime lifetime)
      : path_(std::move(path)),
        durable_(lifetime == Lifetime::durable),
        file_(path_, O_WRONLY | O_CREAT | O_EXCL, durable_ ? 0666 : 0600) {
    if (!file_.is_open()) throw_io_error("create", path_);
  }

  void append(std::string_view bytes) override {
    file_.write_all(bytes, path_);
    size_ += std::ssize(bytes);
    if (durable_ && size_ - flushed_ >= kWriteBehind) {
      sync_file_range(file_.number(), flushed_, size_ - flushed_, SYNC_FILE_RANGE_WRITE);
      if (size_ > kCachedSize) {
        posix_fadvise(file_.number(), kCachedSize, 0, POSIX_FADV_DONTNEED);
      }
      flushed_ = size_;
    }
  }

  void close() override {
    if (durable_ && fsync(file_.number()) != 0) throw_io_error("sync", path_);
    if (!file_.close()) throw_io_error("write", path_);
  }

 private:
  // The disk works while we do, which leaves little for the final sync.
  static constexpr off_t kWriteBehind = 8 * kMiB;
  // Beyond this, output leaves the page cache once it is on disk, so as not to push the input out.
  static constexpr off_t kCachedSize = kGiB;

  std::string path_;
  bool durable_;
  Descriptor file_;
  off_t size_ = 0;
  off_t flushed_ = 0;
};

class LocalFileSystem final : public FileSystem {
 public:
  std::optional<FileStatus> status(const std::string& path) override {
    struct stat about{};
    // A broken link exists, as something that cannot be read.
    if (stat(path.c_str(), &about) != 0 && (errno != ENOENT || lstat(path.c_str(), &about) != 0)) {
      if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
      throw_io_error("look at", path);
    }
    FileStatus status{std::filesystem::path(path).filename(), FileStatus::Kind::other,
                      static_cast<std::uint64_t>(about.st_size)};
    if (S_ISREG(about.st_mode)) status.kind = FileStatus::Kind::file;
    if (S_ISDIR(about.st_mode)) status.kind = FileStatus::Kind::folder;
    return status;
  }

  std::vector<FileStatus> list(const std::string& folder) override {
    std::vector<FileStatus> children;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; entry != end;
         entry.increment(error)) {
      if (auto child = status(entry->path())) children.push_back(std::move(*child));
    }
    if (error) throw_io_error("list", folder, error.value());
    return children;
  }

  std::unique_ptr<ReadableFile> open(const std::string& path) override {
    return std::make_unique<LocalReadableFile>(path);
  }

  std::unique_ptr<WritableFile> create(const std::string& path, Lifetime lifetime) override {
    return std::make_unique<LocalWritableFile>(path, lifetime);
  }

  void remove(const std::string& file) override {
    if (unlink(file.c_str()) != 0) throw_io_error("remove", file);
  }

  std::unique_ptr<ScratchFolder> make_scratch(const std::string& parent, const std::string& prefix,
                                              Lifetime lifetime) override {
    return make_local_scratch(parent, prefix, lifetime);
  }
};

}  // namespace
}  // namespace detail

std::shared_ptr<FileSystem> local_file_system() {
  static const auto instance = std::make_shared<detail::LocalFileSystem>();
  return instance;
}

}  // namespace millrace
