#pragma once

#include <memory>
#include <random>

#include "base/ordered_writer.hpp"
#include "shuffle/collector.hpp"

namespace millrace::detail {

/// One thread's way into the collector. Each reserve() must be for one whole record.
///
/// The writer's room ends where the next sample is due, so sampling costs nothing for each record.
class MapOutput final : public OrderedWriter {
 public:
  MapOutput(const ShuffleContext& context, Collector& collector, BufferSource& buffers)
      : context_(context), collector_(collector), buffers_(buffers) {}

  void begin(Position first) override { position_ = first; }
  void finish(Position end) override;

 private:
  void make_room(std::size_t size) override;
  void close_segment();
  void release_slab();

  const ShuffleContext& context_;
  Collector& collector_;
  BufferSource& buffers_;

  Position position_;
  Segments segments_;
  std::shared_ptr<const Buffer> slab_;
  char* slab_end_ = nullptr;
  char* segment_start_ = nullptr;
  bool segment_is_sampled_ = false;
  std::size_t until_sample_ = 0;  // In bytes from segment_start_.
  std::minstd_rand jitter_;       // Even spacing could fall in step with a pattern in the data.
};

}  // namespace millrace::detail
