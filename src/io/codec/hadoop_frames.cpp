// Snappy and LZ4 in Hadoop's own framing. A frame is a big-endian int32 raw length, then chunks
// (an int32 length and a raw-format block) until that many bytes have been decoded.

#include <lz4.h>
#include <snappy.h>

#include <algorithm>
#include <optional>

#include "io/codec/codec.hpp"
#include "io/codec/compressed_stream.hpp"
#include "millrace/base/bytes.hpp"

namespace millrace::detail {
namespace {

constexpr std::size_t kLengthSize = 4;
// Hadoop writes chunks of 256 KiB unless told otherwise.
constexpr std::size_t kMaxChunk = 64 * kMiB;

struct Snappy {
  static constexpr std::string_view kName = "snappy";
  static constexpr std::string_view kOwnMagic = "\xff\x06";
  static constexpr std::size_t kRawPerChunk = 218'422;  // The most that Hadoop's reader takes.

  static std::size_t bound(std::size_t size) { return snappy::MaxCompressedLength(size); }
  static std::size_t compress(std::string_view raw, char* into) {
    std::size_t size = 0;
    snappy::RawCompress(raw.data(), raw.size(), into, &size);
    return size;
  }
  static bool decompress(std::string_view chunk, std::size_t most, std::string& raw) {
    std::size_t size = 0;
    return snappy::GetUncompressedLength(chunk.data(), chunk.size(), &size) && size <= most &&
           snappy::Uncompress(chunk.data(), chunk.size(), &raw);
  }
};

struct Lz4 {
  static constexpr std::string_view kName = "lz4";
  static constexpr std::string_view kOwnMagic = "\x04\x22\x4d\x18";
  static constexpr std::size_t kRawPerChunk = 261'100;

  static std::size_t bound(std::size_t size) { return LZ4_COMPRESSBOUND(size); }
  static std::size_t compress(std::string_view raw, char* into) {
    const int size = static_cast<int>(raw.size());
    return static_cast<std::size_t>(
        LZ4_compress_default(raw.data(), into, size, LZ4_compressBound(size)));
  }
  // A chunk does not tell its raw size, so try the usual room before the largest.
  static bool decompress(std::string_view chunk, std::size_t most, std::string& raw) {
    for (const std::size_t room : {std::min(most, 256 * kKiB), most}) {
      raw.resize(room);
      const int size = LZ4_decompress_safe(chunk.data(), raw.data(), static_cast<int>(chunk.size()),
                                           static_cast<int>(room));
      if (size < 0) continue;
      raw.resize(static_cast<std::size_t>(size));
      return true;
    }
    return false;
  }
};

template <class Format>
class FrameStream final : public CompressedStream {
 public:
  explicit FrameStream(FileRange range) : CompressedStream(std::move(range), Format::kName) {
    if (peek(kLengthSize).starts_with(Format::kOwnMagic)) {
      damaged("it is in the library's own frame format, not Hadoop's; unpack it first");
    }
  }

  std::size_t read(std::span<char> into) override {
    while (unread_.empty()) {
      if (frame_left_ > 0) {
        read_chunk();
      } else if (peek(1).empty()) {
        return 0;
      } else {
        frame_left_ = read_length();
      }
    }
    const std::size_t size = unread_.copy(into.data(), into.size());
    unread_.remove_prefix(size);
    return size;
  }

 private:
  std::string_view take(std::size_t size) {
    const std::string_view bytes = peek(size).substr(0, size);
    if (bytes.size() < size) cut_short();
    skip(size);
    return bytes;
  }

  std::size_t read_length() { return big_endian(load<std::uint32_t>(take(kLengthSize).data())); }

  void read_chunk() {
    const std::size_t size = read_length();
    if (size > kMaxChunk) damaged("a chunk claims more than the limit of 64 MiB");
    if (!Format::decompress(take(size), std::min(frame_left_, kMaxChunk), raw_)) {
      damaged("a chunk does not decode");
    }
    frame_left_ -= raw_.size();
    unread_ = raw_;
  }

  std::size_t frame_left_ = 0;
  std::string raw_;
  std::string_view unread_;
};

template <class Format>
class FrameCompressor final : public Compressor {
 public:
  [[nodiscard]] std::size_t bound(std::size_t raw_size) const override {
    const std::size_t chunk = std::min(raw_size, Format::kRawPerChunk);
    return ((raw_size / Format::kRawPerChunk) + 1) * ((2 * kLengthSize) + Format::bound(chunk));
  }

  [[nodiscard]] Piece compress(std::string_view raw, std::span<char> into) const override {
    if (raw.empty()) {
      store(into.data(), std::uint32_t{0});
      return {kLengthSize};
    }
    char* at = into.data();
    for (std::size_t done = 0; done < raw.size(); done += Format::kRawPerChunk) {
      const std::string_view chunk = raw.substr(done, Format::kRawPerChunk);
      const std::size_t size = Format::compress(chunk, at + (2 * kLengthSize));
      store(at, big_endian(static_cast<std::uint32_t>(chunk.size())));
      store(at + kLengthSize, big_endian(static_cast<std::uint32_t>(size)));
      at += (2 * kLengthSize) + size;
    }
    return {static_cast<std::size_t>(at - into.data())};
  }
};

}  // namespace

const Codec kSnappy{"snappy",
                    ".snappy",
                    "SnappyCodec",
                    false,
                    open_stream<FrameStream<Snappy>>,
                    make_compressor<FrameCompressor<Snappy>>};
const Codec kLz4{"lz4",
                 ".lz4",
                 "Lz4Codec",
                 false,
                 open_stream<FrameStream<Lz4>>,
                 make_compressor<FrameCompressor<Lz4>>};

}  // namespace millrace::detail
