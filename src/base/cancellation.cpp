#include "base/cancellation.hpp"

namespace millrace::detail {

void Cancellation::fail(Position where) noexcept {
  stop();
  try {
    throw;
  } catch (const Cancelled&) {
    return;  // A consequence, not a cause.
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    if (failure_ && failed_at_ <= where) return;
    failure_ = std::current_exception();
    failed_at_ = where;
  }
}

void Cancellation::supervise(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    fail();
  }
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  check();
}

std::string current_error_message() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return "out of memory; if the job's own code did not take it, lower millrace.memory";
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an exception that is no std::exception";
  }
}

void rethrow_with_place(const std::function<std::string()>& place) {
  try {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (const IoError&) {
    throw;
  } catch (...) {
    throw Error(place() + ": " + current_error_message());
  }
}

}  // namespace millrace::detail
