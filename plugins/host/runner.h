// A thread that runs one job at a time for a caller who waits.
#pragma once

#include <ferry/error.h>

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace ferry::plugin::host {

/// Threads: one caller at a time. Its thread starts with the first job, and ends with the Runner.
class Runner {
public:
  ~Runner();
  Error run(const std::function<Error()> &Work);

private:
  void serve();

  std::mutex Mutex;
  std::condition_variable Changed;
  const std::function<Error()> *Job = nullptr;
  Error Result;
  bool Stopping = false;
  std::thread Worker;
};

} // namespace ferry::plugin::host
