#include "plugins/host/runner.h"

#include "support/errors.h"

namespace ferry::plugin::host {

Runner::~Runner() {
  if (!Worker.joinable())
    return;
  {
    std::scoped_lock Lock(Mutex);
    Stopping = true;
  }
  Changed.notify_one();
  Worker.join();
}

Error Runner::run(const std::function<Error()> &Work) {
  if (!Worker.joinable()) {
    try {
      Worker = std::thread(&Runner::serve, this);
    } catch (const std::system_error &Problem) {
      return failure("starting a thread for the kernel: {}", Problem.what());
    }
  }
  std::unique_lock Lock(Mutex);
  Job = &Work;
  Changed.notify_one();
  Changed.wait(Lock, [&] { return !Job; });
  return std::move(Result);
}

void Runner::serve() {
  std::unique_lock Lock(Mutex);
  for (;;) {
    Changed.wait(Lock, [&] { return Job || Stopping; });
    if (Stopping)
      return;
    Result = (*Job)();
    Job = nullptr;
    Changed.notify_one();
  }
}

} // namespace ferry::plugin::host
