#include "job/staged_output.hpp"

#include <fmt/core.h>

#include "millrace/base/error.hpp"

namespace millrace::detail {

StagedOutput::StagedOutput(Location target) : target_(std::move(target)) {
  refuse_existing();
  staging_ =
      target_.file_system().make_scratch(target_.parent().path(), ".millrace-", Lifetime::durable);
}

void StagedOutput::commit() {
  (staging() / "_SUCCESS").write_all("", Lifetime::durable);
  refuse_existing();  // For the message; publish() is what closes the race.
  staging_->publish(target_.path());
}

void StagedOutput::refuse_existing() const {
  if (target_.status())
    throw Error(fmt::format("Output directory {} already exists", target_.display()));
}

}  // namespace millrace::detail
