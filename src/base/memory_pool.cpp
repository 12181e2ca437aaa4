#include "base/memory_pool.hpp"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <new>

#include "base/units.hpp"

namespace millrace::detail {
namespace {

constexpr std::size_t kPage = 4 * kKiB;
constexpr std::size_t kHugePage = 2 * kMiB;
// Clearing a huge page takes longer than a tiny job does.
constexpr std::size_t kUseHugePagesAbove = 8 * kMiB;
// Larger buffers are left behind by things that grow, and nobody asks for their size again.
constexpr std::size_t kLargestKept = 8 * kMiB;

// Four sizes for each power of two: few enough to recycle, close enough to waste little.
std::size_t footprint_for(std::size_t capacity) {
  const std::size_t size = capacity + kPadding;
  return round_up(size, std::clamp(std::bit_floor(size) / 4, kPage, kHugePage));
}

char* map_pages(std::size_t size) {
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  return static_cast<char*>(pages);
}

char* map_huge_pages(std::size_t size) {
  char* loose = map_pages(size + kHugePage);
  const auto address = reinterpret_cast<std::uintptr_t>(loose);
  const std::size_t before = round_up(address, kHugePage) - address;
  if (before > 0) munmap(loose, before);
  munmap(loose + before + size, kHugePage - before);
  madvise(loose + before, size, MADV_HUGEPAGE);
  return loose + before;
}

void unmap(char* data, std::size_t size) {
  ASAN_UNPOISON_MEMORY_REGION(data, size);
  munmap(data, size);
}

}  // namespace

MemoryPool::~MemoryPool() {
  for (const auto& [footprint, data] : idle_) unmap(data, footprint);
}

Buffer MemoryPool::take(std::size_t capacity) {
  const std::size_t footprint = footprint_for(capacity);
  const std::scoped_lock lock(mutex_);
  char* data = nullptr;
  if (const auto [first, end] = idle_.equal_range(footprint); first != end) {
    const auto match = std::prev(end);
    data = match->second;  // The latest returned, so the likeliest to be in cache.
    ASAN_UNPOISON_MEMORY_REGION(data, footprint);
    idle_bytes_ -= footprint;
    idle_.erase(match);
  } else {
    while (!idle_.empty() && !has_room(idle_bytes_ + footprint)) {
      const auto largest = idle_.extract(std::prev(idle_.end()));
      unmap(largest.mapped(), largest.key());
      idle_bytes_ -= largest.key();
    }
    const bool huge = footprint >= kHugePage && used_ + footprint > kUseHugePagesAbove;
    data = huge ? map_huge_pages(footprint) : map_pages(footprint);
  }
  used_ += footprint;
  return {*this, data, footprint};
}

void MemoryPool::give_back(char* data, std::size_t footprint) noexcept {
  const bool keep = footprint <= kLargestKept;
  if (keep) {
    ASAN_POISON_MEMORY_REGION(data, footprint);
  } else {
    unmap(data, footprint);
  }
  const std::scoped_lock lock(mutex_);
  used_ -= footprint;
  if (!keep) return;
  idle_bytes_ += footprint;
  idle_.emplace(footprint, data);
}

void Buffer::Return::operator()(char* data) const noexcept { pool->give_back(data, footprint); }

void grow(Buffer& buffer, std::size_t kept, std::size_t capacity, BufferSource& source) {
  if (kept == 0) buffer = {};
  Buffer larger = source.take(capacity);
  std::copy_n(buffer.data(), kept, larger.data());
  buffer = std::move(larger);
}

}  // namespace millrace::detail
