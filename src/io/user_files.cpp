#include "io/user_files.hpp"

#include <sys/file.h>
#include <sys/stat.h>

#include <filesystem>
#include <utility>

#include "io/local_scratch.hpp"
#include "io/peeking_reader.hpp"
#include "io/posix.hpp"

namespace millrace::detail {
namespace {

namespace fs = std::filesystem;

Descriptor open_or_throw(const std::string& path, int flags, int standard) {
  Descriptor file = path == "-" ? Descriptor::copy_of(standard) : Descriptor(path, flags);
  if (!file.is_open()) throw_io_error("open", path);
  return file;
}

class DescriptorStream final : public InputStream {
 public:
  explicit DescriptorStream(const std::string& path)
      : name_(input_name(path)), file_(open_or_throw(path, O_RDONLY, STDIN_FILENO)) {}

  std::size_t read(std::span<char> into) override {
    ssize_t got = 0;
    while ((got = ::read(file_.number(), into.data(), into.size())) < 0) {
      if (errno != EINTR) throw_io_error("read", name_);
    }
    progress_ += static_cast<std::size_t>(got);
    return static_cast<std::size_t>(got);
  }
  [[nodiscard]] std::uint64_t progress() const override { return progress_; }

 private:
  std::string name_;
  Descriptor file_;
  std::uint64_t progress_ = 0;
};

class DeviceFile final : public WritableFile {
 public:
  explicit DeviceFile(const std::string& path)
      : name_(path == "-" ? "standard output" : path),
        file_(open_or_throw(path, O_WRONLY | O_APPEND, STDOUT_FILENO)) {}

  void append(std::string_view bytes) override { file_.write_all(bytes, name_); }
  void close() override {
    if (!file_.close()) throw_io_error("write", name_);
  }

 private:
  std::string name_;
  Descriptor file_;
};

class ReplacingFile final : public WritableFile {
 public:
  explicit ReplacingFile(fs::path target)
      : target_(std::move(target)),
        scratch_(make_local_scratch(target_.parent_path(), ".millrace-", Lifetime::temporary)),
        path_(scratch_->path() / target_.filename()),
        file_(local_file_system()->create(path_, Lifetime::durable)) {}

  void append(std::string_view bytes) override { file_->append(bytes); }

  void close() override {
    file_->close();
    if (struct stat old{}; stat(target_.c_str(), &old) == 0)
      chmod(path_.c_str(), old.st_mode & 0777);
    if (std::rename(path_.c_str(), target_.c_str()) != 0) throw_io_error("write", target_.string());
    sync_folder(target_.parent_path());
  }

 private:
  fs::path target_;
  std::unique_ptr<ScratchFolder> scratch_;
  std::string path_;
  std::unique_ptr<WritableFile> file_;
};

class AppendingFile final : public WritableFile {
 public:
  explicit AppendingFile(std::string path)
      : path_(std::move(path)), file_(path_, O_WRONLY | O_APPEND) {
    if (!file_.is_open()) throw_io_error("open", path_);
    if (flock(file_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      throw IoError(fmt::format("{}: another writer is appending to the file", path_));
    }
    old_size_ = lseek(file_.number(), 0, SEEK_END);
  }
  ~AppendingFile() override {
    if (file_.is_open()) std::ignore = ftruncate(file_.number(), old_size_);
  }

  void append(std::string_view bytes) override { file_.write_all(bytes, path_); }
  void close() override {
    if (fsync(file_.number()) != 0 || !file_.close()) throw_io_error("write", path_);
  }

 private:
  std::string path_;
  Descriptor file_;
  off_t old_size_ = 0;
};

}  // namespace

std::unique_ptr<InputStream> open_user_file(const std::string& path) {
  return std::make_unique<DescriptorStream>(path);
}

std::string read_user_file(const std::string& path, std::size_t max_size) {
  PeekingReader reader(open_user_file(path), 0);
  const std::string_view contents = reader.peek(max_size + 1);
  if (contents.size() > max_size) {
    throw IoError(
        fmt::format("{} is larger than the limit of {} bytes", input_name(path), max_size));
  }
  return std::string(contents);
}

std::unique_ptr<WritableFile> replace_user_file(const std::string& path) {
  if (path == "-" || path == "/dev/stdout") return std::make_unique<DeviceFile>("-");
  if (fs::exists(path) && !fs::is_regular_file(path)) return std::make_unique<DeviceFile>(path);
  return std::make_unique<ReplacingFile>(fs::weakly_canonical(fs::absolute(path)));
}

std::unique_ptr<WritableFile> append_to_user_file(const std::string& path) {
  return std::make_unique<AppendingFile>(path);
}

}  // namespace millrace::detail
