#pragma once

// Cursors over the sorted keys and values of a partition. Both kinds have the same members.

#include <optional>
#include <string_view>

#include "millrace/base/view_guard.hpp"
#include "millrace/job/aggregators.hpp"
#include "millrace/job/stage.hpp"
#include "millrace/record/decode.hpp"

namespace millrace::detail {

/// A padded copy of some bytes.
class KeptBytes {
 public:
  explicit KeptBytes(BufferSource& buffers) : buffers_(buffers) {}

  void assign(std::string_view bytes) {
    if (bytes.size() >= buffer_.capacity()) [[unlikely]] {
      grow(buffer_, 0, bytes.size() + 1, buffers_);
    }
    bytes_ = {buffer_.data(), copy_padded(buffer_.data(), bytes)};
  }
  [[nodiscard]] std::string_view get() const { return bytes_; }

 private:
  BufferSource& buffers_;
  Buffer buffer_;
  std::string_view bytes_;
};

/// The key of a pair, for when its record has passed.
template <class Key>
class KeptKey {
 public:
  explicit KeptKey(const Workbench& bench)
      : order_(bench.order), key_(bench.buffers), stored_(bench.buffers) {}

  void assign(auto& pairs) {
    key_.assign(pairs.key());
    if constexpr (HasOwnOrder<Key>) stored_.assign(pairs.stored_key());
  }
  [[nodiscard]] std::string_view key() const { return key_.get(); }
  [[nodiscard]] std::string_view stored_key() const {
    return HasOwnOrder<Key> ? stored_.get() : order_.without_partition(key());
  }

 private:
  const KeyOrder& order_;
  KeptBytes key_;
  KeptBytes stored_;
};

/// Every record as it is.
template <class Key, class ValueType>
class PlainPairs {
 public:
  using Value = ValueType;

  explicit PlainPairs(const Workbench& bench) : order_(bench.order), tally_(bench.state.tally) {}

  void open(SortedStream& stream) {
    stream_ = &stream;
    next_batch();
  }

  [[nodiscard]] bool done() const { return at_ == end_; }
  /// With its partition. Lasts until advance().
  [[nodiscard]] std::string_view key() const { return RecordView(*at_).key(); }
  /// What a Key is decoded from. One with an order of its own follows the value.
  [[nodiscard]] std::string_view stored_key() const {
    if constexpr (HasOwnOrder<Key>) {
      const std::string_view both = RecordView(*at_).value();
      return both.substr(Decoder().prefix_size<std::tuple<Value>, 1>(both));
    }
    return order_.without_partition(key());
  }
  /// Views in it last until the next call of this or of advance().
  Value value() {
    return decoder_.decode<Value, !HasOwnOrder<Key>>(guard_(RecordView(*at_).value()));
  }

  void advance() {
    guard_({});
    if (++at_ == end_) [[unlikely]] {
      next_batch();
    }
  }

 private:
  void next_batch() {
    at_ = end_ = nullptr;
    const Records batch = stream_->next_batch();
    at_ = batch.data();
    end_ = at_ + batch.size();
    tally_.reduce_input_records += std::ssize(batch);
  }

  const KeyOrder& order_;
  Tally& tally_;
  SortedStream* stream_ = nullptr;
  const char* const* at_ = nullptr;
  const char* const* end_ = nullptr;
  Decoder decoder_;
  ViewGuard guard_;
};

/// One pair for each key, however often the combiner has run.
template <class Key, class Input, class Aggregator>
class AggregatedPairs {
  using State = StateOf<Aggregator, Input>;

 public:
  using Value = ResultOf<Aggregator, Input>;

  AggregatedPairs(const Workbench& bench, Aggregator aggregator)
      : state_(bench.state),
        order_(bench.order),
        aggregator_(std::move(aggregator)),
        states_(bench),
        key_(bench) {}

  void open(SortedStream& stream) {
    states_.open(stream);
    begin_key();
  }

  [[nodiscard]] bool done() const { return done_; }
  [[nodiscard]] std::string_view key() const { return key_.key(); }
  [[nodiscard]] std::string_view stored_key() const { return key_.stored_key(); }

  const Value& value() {
    if (value_) return *value_;
    try {
      State state = states_.value();
      for (states_.advance(); is_same_key(); states_.advance()) {
        aggregator_.merge(state, states_.value());
      }
      return value_.emplace(result_of(aggregator_, std::move(state)));
    } catch (...) {
      done_ = true;  // Part of the key is gone, so a reducer must not catch this and go on.
      state_.fail();
      throw;
    }
  }

  void advance() {
    while (!value_ && is_same_key()) states_.advance();
    begin_key();
  }

 private:
  [[nodiscard]] bool is_same_key() const {
    return !states_.done() && order_.same_key(states_.key(), key_.key());
  }

  void begin_key() {
    value_.reset();
    done_ = states_.done();
    if (!done_) key_.assign(states_);
  }

  TaskState& state_;
  const KeyOrder& order_;
  Aggregator aggregator_;
  PlainPairs<Key, State> states_;
  KeptKey<Key> key_;
  std::optional<Value> value_;
  bool done_ = true;
};

}  // namespace millrace::detail
