#pragma once

#include "utils/simulator/engine/kernel_run.h"

#include <chrono>
#include <deque>
#include <functional>
#include <variant>

namespace ferry::sim {

using Instant = std::chrono::steady_clock::time_point;

/// Work that takes one step, such as a copy. It runs under the scheduler's lock.
using Action = std::function<void()>;

/// A function of the client's. It runs on the callback thread, without the lock, even after its
/// domain has failed.
struct Callback {
  std::function<void()> Function;
};

/// Runs under the lock when an operation has ended, with its fault or null. An operation that has a
/// sequel does not fail its domain: what else stops is for the sequel to say.
using Sequel = std::function<void(const Fault *)>;

struct Operation {
  std::variant<Action, Launch, Callback> Work;
  Sequel Then;
  Clock Before;
  /// Over all streams.
  uint64_t Serial = 0;
  Instant EnqueuedAt;
  /// A kernel that is alone may be held back this long, for other threads' kernels to join it.
  Instant HeldUntil;
  std::unique_ptr<KernelRun> Run;
  bool Started = false;
};

/// Operations that run in order. Guarded by the scheduler's lock. The scheduler shares ownership
/// while there is work, so a driver may drop a busy stream.
struct Stream {
  Stream(Domain &Home, uint64_t Id) : Home(Home) { Line->Id = Id; }

  /// The ticket that the next operation will get.
  Ticket next() const { return {Line, Line->Enqueued + 1}; }

  Domain &Home;
  const std::shared_ptr<Timeline> Line = std::make_shared<Timeline>();
  /// All that the next operation is ordered after. Merging a clock into it makes the stream wait.
  Clock Frontier;
  std::deque<Operation> Pending;
  /// The number of the latest kernel.
  uint64_t LastKernel = 0;
};

} // namespace ferry::sim
