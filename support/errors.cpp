#include "support/errors.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <unistd.h>

namespace ferry {

void printLine(std::string_view Text) { std::fputs(format("ferry: {}\n", Text).c_str(), stderr); }

void warn(std::string_view Message) { printLine(format("warning: {}", Message)); }

static constinit thread_local bool IsExiting = false;
static constinit std::atomic<bool> AnyOvertaken{false};

void noteExitingThread() { IsExiting = true; }

bool isAnyThreadOvertaken() { return AnyOvertaken; }

void fatal(const Error &Failure) {
  // Not for ever, since an exit handler may be waiting for this thread.
  if (Failure.is(ErrorKind::ShutDown) && !IsExiting) {
    AnyOvertaken = true;
    std::this_thread::sleep_for(std::chrono::seconds(10));
  }
  static std::atomic<bool> Dying{false};
  while (Dying.exchange(true))
    pause();
  // Abort would drop what the program has printed. Another thread may hold the stream for good.
  if (ftrylockfile(stdout) == 0) {
    std::fflush(stdout);
    funlockfile(stdout);
  }
  printLine("error: " + Failure.message());
  std::abort();
}

void warnOnFailure(Error Result) {
  if (Result && !Result.is(ErrorKind::ShutDown))
    warn(Result.message());
}

} // namespace ferry
