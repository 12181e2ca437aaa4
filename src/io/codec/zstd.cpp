#include <zstd.h>

#include "io/codec/codec.hpp"
#include "io/codec/compressed_stream.hpp"

namespace millrace::detail {
namespace {

class ZstdStream final : public CompressedStream {
 public:
  explicit ZstdStream(FileRange range) : CompressedStream(std::move(range), "zstd") {
    if (!context_) throw std::bad_alloc();
  }

  std::size_t read(std::span<char> into) override {
    for (;;) {
      const std::string_view input = peek(1);
      if (input.empty() && frame_ended_) return 0;
      ZSTD_inBuffer in{input.data(), input.size(), 0};
      ZSTD_outBuffer out{into.data(), into.size(), 0};
      const std::size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
      if (ZSTD_isError(result) != 0) damaged(ZSTD_getErrorName(result));
      skip(in.pos);
      frame_ended_ = result == 0;
      if (out.pos > 0) return out.pos;
      if (input.empty() && !frame_ended_) cut_short();
    }
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool frame_ended_ = false;
};

// Each piece is a frame of its own.
class ZstdCompressor final : public Compressor {
 public:
  [[nodiscard]] std::size_t bound(std::size_t raw_size) const override {
    return ZSTD_compressBound(raw_size);
  }

  [[nodiscard]] Piece compress(std::string_view raw, std::span<char> into) const override {
    static thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(
        ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!context) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    const std::size_t size =
        ZSTD_compress2(context.get(), into.data(), into.size(), raw.data(), raw.size());
    if (ZSTD_isError(size) != 0) throw Error(fmt::format("zstd: {}", ZSTD_getErrorName(size)));
    return {size};
  }
};

}  // namespace

const Codec kZstd{"zstd",
                  ".zst",
                  "ZStandardCodec",
                  false,
                  open_stream<ZstdStream>,
                  make_compressor<ZstdCompressor>};

}  // namespace millrace::detail
