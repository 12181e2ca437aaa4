#include "io/child_process.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <thread>

#include "io/posix.hpp"

namespace millrace::detail {
namespace {

constexpr int kCannotExecute = 127;

pid_t start(const std::vector<std::string>& command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  const Descriptor no_input("/dev/null", O_RDONLY);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) throw_io_error("start", command.front());
  if (child > 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(no_input.number(), STDIN_FILENO);
  if (getppid() == parent) execvp(arguments.front(), arguments.data());
  _exit(kCannotExecute);
}

}  // namespace

void run_child(const std::vector<std::string>& command, std::string_view purpose,
               const Cancellation& cancellation) {
  using std::chrono::microseconds;
  const pid_t child = start(command);
  int status = 0;
  for (microseconds pause(100);; pause = std::min(pause * 5 / 4, microseconds(20'000))) {
    const pid_t ended = waitpid(child, &status, WNOHANG);
    if (ended == child) break;
    if (ended < 0) throw_io_error("wait for", command.front());
    if (cancellation.stopped()) kill(child, SIGKILL);
    std::this_thread::sleep_for(pause);
  }
  cancellation.check();
  if (WIFSIGNALED(status)) {
    throw Error(fmt::format("{} was ended by a signal: {}", purpose, strsignal(WTERMSIG(status))));
  }
  if (WEXITSTATUS(status) == kCannotExecute) {
    throw Error(fmt::format("{} needs the program {}", purpose, command.front()));
  }
  if (WEXITSTATUS(status) != 0) {
    throw Error(fmt::format("{} failed with exit code {}", purpose, WEXITSTATUS(status)));
  }
}

}  // namespace millrace::detail
