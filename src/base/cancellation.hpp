#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <string>

#include "base/position.hpp"
#include "millrace/base/error.hpp"

namespace millrace::detail {

/// Unwinds a thread whose job has failed elsewhere or was interrupted.
class Cancelled : public Error {
 public:
  Cancelled() : Error("interrupted") {}
};

/// Stops all threads of a job and remembers why.
class Cancellation {
 public:
  /// Stops every job of the process. Safe in a signal handler.
  static void interrupt(int signal) { interrupting_signal.store(signal); }
  /// The signal given to interrupt(), or 0.
  static int interruption() { return interrupting_signal.load(); }

  void stop() { stopped_.store(true); }
  [[nodiscard]] bool stopped() const { return stopped_.load() || interruption() != 0; }
  void check() const {
    if (stopped()) throw Cancelled();
  }

  /// Stops the job because of the exception being handled. Of several, the one that is earliest in
  /// the input is reported.
  void fail(Position where = {SIZE_MAX}) noexcept;

  /// Runs all of a job's work. If the job stops, throws the reason in place of Cancelled.
  void supervise(const std::function<void()>& work);

  /// Runs engine code that user code has called, so that a `catch` there cannot hide its failure.
  auto guard(auto&& work) {
    try {
      return work();
    } catch (...) {
      fail();
      throw;
    }
  }

  /// Waits for `ready`, or throws Cancelled. Polls, as a signal handler cannot notify.
  void wait(std::condition_variable& changed, std::unique_lock<std::mutex>& lock,
            auto ready) const {
    while (!changed.wait_for(lock, std::chrono::milliseconds(20), ready)) check();
  }

 private:
  static inline std::atomic<int> interrupting_signal{0};

  std::atomic<bool> stopped_{false};
  mutable std::mutex mutex_;
  std::exception_ptr failure_;  // Guarded by mutex_.
  Position failed_at_;          // Guarded by mutex_.
};

/// The message of the exception being handled, whatever its type.
std::string current_error_message();

/// Throws the exception being handled again, as an Error whose message starts with place().
/// An IoError names its own place, and passes unchanged.
[[noreturn]] void rethrow_with_place(const std::function<std::string()>& place);

}  // namespace millrace::detail
