#pragma once

#include <string_view>

#include "millrace/job/emitter.hpp"
#include "millrace/job/function.hpp"
#include "millrace/job/stage.hpp"

namespace millrace::detail {

/// The target of whatever writes a job's output: a reducer, or the mapper of a map-only job.
template <class Sink, class Key, class Value>
class SinkTarget : public Sink::template Encoder<Key, Value> {
 public:
  SinkTarget(const Workbench& bench, const Sink& sink)
      : Sink::template Encoder<Key, Value>(sink, bench.state.settings, bench.out) {}

  void end_chunk() { this->flush(); }
  static void finish() {}
};

/// The loop into which decoding, the user's mapper and emit() are inlined.
template <class Source, class Mapper, class Key, class Value, class Target>
class TypedMapBody final : public MapBody {
  using Record = Source::Record;
  using Out = Emitter<Key, Value, Target>;

 public:
  TypedMapBody(const Workbench& bench, const Mapper& mapper, const auto&... target_arguments)
      : state_(bench.state),
        decoder_(state_.settings),
        mapper_(mapper),
        target_(bench, target_arguments...),
        out_(state_, target_, state_.tally.map_output_records) {}

  void begin_piece() override { mapper_.begin(out_); }

  void map(Chunk chunk) override {
    constexpr bool kCallable = std::invocable<Unwrapped<Mapper>, const Record&, Out&>;
    static_assert(kCallable,
                  "millrace: a mapper must take (record, auto& out), where the record "
                  "is what the input gives, such as std::string_view for lines.");
    if constexpr (kCallable && check_task_function<Mapper, Out>()) {
      auto& mapper = mapper_.get();
      decoder_.for_each(chunk, state_, [&](const Record& record) {
        ++state_.tally.map_input_records;
        mapper(record, out_);
      });
    }
    state_.offset = TaskState::kNoRecord;
    target_.end_chunk();
  }

  void end_piece() override {
    mapper_.end(out_);
    target_.end_chunk();
  }

  void finish() override { target_.finish(); }

 private:
  TaskState& state_;
  Source::Decoder decoder_;
  Instance<Mapper> mapper_;
  Target target_;
  Out out_;
};

}  // namespace millrace::detail
