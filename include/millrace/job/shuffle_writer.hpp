#pragma once

#include <cstdint>
#include <utility>

#include "millrace/job/function.hpp"
#include "millrace/job/stage.hpp"
#include "millrace/record/encode.hpp"
#include "millrace/record/hash.hpp"

namespace millrace::detail {

/// Hadoop's HashPartitioner, over the first `Count` fields or, with 0, the whole key.
template <std::size_t Count = 0>
struct HashPartitioner {
  template <class Key>
  std::size_t operator()(const Key& key, std::size_t partitions) const {
    if constexpr (Count == 0) {
      return hash_partition(key, partitions);
    } else if constexpr (Count == 1) {
      return hash_partition(std::get<0>(fields_of(key)), partitions);
    } else {
      std::uint32_t hash = 1;
      for_each_field(key, [&](const auto& field, auto index) {
        if (index < Count) hash = next_hash(hash, hash_code(field));
      });
      return hash_partition(hash, partitions);
    }
  }
};

[[noreturn]] void throw_bad_partition(std::int64_t partition, std::size_t partitions);

/// Turns keys and values into records of the shuffle.
template <class Key, class Partitioner>
class ShuffleWriter {
 public:
  ShuffleWriter(const Workbench& bench, const Partitioner& partitioner)
      : out_(bench.out),
        order_(bench.order),
        tally_(bench.state.tally),
        partitioner_(partitioner) {}

  template <class Value>
  void put(const Borrowed<Key>& key, const Value& value) {
    const std::size_t width = order_.partition_width();
    const std::size_t key_bound = width + encoded_size<Measure::quick_upper_bound>(key);
    const std::size_t value_bound = encoded_size<Measure::quick_upper_bound>(value);
    if (key_bound >= kLongHeader || value_bound >= kLongHeader) [[unlikely]] {
      put_long(key, value);
      return;
    }
    char* record = out_.reserve(kShortHeaderSize + key_bound + value_bound);
    const auto [key_size, value_size] = write(record + kShortHeaderSize, key, value);
    write_short_header(record, key_size, value_size);
  }

  // As the target of a mapper, this holds nothing back.
  static void end_chunk() {}
  static void finish() {}

 private:
  template <class Value>
  [[gnu::noinline]] void put_long(const Borrowed<Key>& key, const Value& value) {
    char* record =
        out_.reserve(kLongHeaderSize + order_.partition_width() +
                     encoded_size<Measure::exact>(key) + encoded_size<Measure::exact>(value));
    const auto [key_size, value_size] = write(record + kLongHeaderSize, key, value);
    write_long_header(record, key_size, value_size);
  }

  template <class Value>
  [[gnu::always_inline]] std::pair<std::size_t, std::size_t> write(char* start,
                                                                   const Borrowed<Key>& key,
                                                                   const Value& value) {
    char* key_end = start;
    if (order_.partitions() > 1) key_end = order_.write_partition(start, partition_of(key));
    key_end = encode(key_end, key);
    char* end = encode(key_end, value);
    out_.commit(end);
    tally_.map_output_bytes += end - start;
    return {key_end - start, end - key_end};
  }

  [[nodiscard]] std::size_t partition_of(const Borrowed<Key>& key) const {
    const std::size_t partitions = order_.partitions();
    const auto& choose = unwrap(partitioner_);
    std::size_t partition = 0;
    if constexpr (requires { choose(key, partitions); }) {
      partition = static_cast<std::size_t>(choose(key, partitions));
    } else {
      partition = static_cast<std::size_t>(choose(as_owned<Key>(key), partitions));
    }
    if (partition >= partitions)
      throw_bad_partition(static_cast<std::int64_t>(partition), partitions);
    return partition;
  }

  ByteWriter& out_;
  const KeyOrder& order_;
  Tally& tally_;
  Partitioner partitioner_;
};

}  // namespace millrace::detail
