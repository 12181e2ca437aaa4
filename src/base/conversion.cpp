#include "base/conversion.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/parallel.hpp"
#include "base/units.hpp"

namespace millrace::detail {
namespace {

struct Turns {
  const std::function<void(std::string_view)>& write;
  Cancellation cancellation{};

  std::mutex reading{};
  std::size_t next_to_read = 0;  // Guarded by reading.
  bool input_ended = false;      // Guarded by reading.

  std::mutex writing{};
  std::condition_variable turned{};
  std::size_t next_to_write = 0;  // Guarded by writing.
};

/// Holds a batch's output until its turn comes, or until it is large and must wait for that.
class TurnWriter final : public ByteWriter {
 public:
  explicit TurnWriter(Turns& turns) : turns_(turns) { set_room(buffer_.data(), 0); }

  void begin(std::size_t turn) { turn_ = turn; }

  void flush() {
    std::unique_lock lock(turns_.writing);
    turns_.cancellation.wait(turns_.turned, lock, [&] { return turns_.next_to_write == turn_; });
    lock.unlock();
    const std::string_view bytes(buffer_.data(), cursor());
    commit(buffer_.data());
    turns_.write(bytes);
  }

  void finish() {
    flush();
    const std::scoped_lock lock(turns_.writing);
    ++turns_.next_to_write;
    turns_.turned.notify_all();
  }

 private:
  void make_room(std::size_t size) override {
    if (cursor() != buffer_.data()) flush();
    buffer_.resize(std::max(size, kMiB) + kPadding);
    set_room(buffer_.data(), buffer_.size() - kPadding);
  }

  Turns& turns_;
  std::size_t turn_ = 0;
  std::string buffer_;
};

bool read_in_turn(Turns& turns, Converter& converter, TurnWriter& out) {
  const std::scoped_lock lock(turns.reading);
  out.begin(turns.next_to_read++);
  // If read() throws, the input stays ended.
  if (std::exchange(turns.input_ended, true) || !converter.read()) return false;
  turns.input_ended = false;
  return true;
}

}  // namespace

void convert_in_order(std::size_t threads,
                      const std::function<std::unique_ptr<Converter>(ByteWriter&)>& make,
                      const std::function<void(std::string_view)>& write) {
  Turns turns{write};
  const auto work = [&](std::size_t /*worker*/) {
    TurnWriter out(turns);
    const std::unique_ptr<Converter> converter = make(out);
    try {
      while (read_in_turn(turns, *converter, out)) {
        converter->convert();
        out.finish();
      }
    } catch (const Error&) {
      out.flush();
      throw;
    }
  };
  turns.cancellation.supervise([&] { run_workers(threads, turns.cancellation, work); });
}

}  // namespace millrace::detail
