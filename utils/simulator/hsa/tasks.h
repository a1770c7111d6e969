#pragma once

#include "utils/simulator/hsa/objects.h"

namespace ferry::sim::hsa {

struct Driver;

/// Holds packets and copies until their queue and their signals let them start, and then hands them
/// to the scheduler. In lazy mode, one runs only once something wants it or something after it.
/// Guarded by the scheduler's lock, which nothing here releases.
class Tasks {
public:
  explicit Tasks(Driver &D) : D(D) {}

  /// Call advance() after any of these three, and after changing a signal.
  void submit(const std::shared_ptr<Task> &New);
  void want(Task &T);
  void want(const Signal &S);
  /// Starts whatever can start.
  void advance();

  /// Drops the queue's packets. Their signals never complete.
  void kill(Queue &Q);
  /// Drops everything.
  void clear();

  /// By serial number.
  const std::map<uint64_t, std::shared_ptr<Task>> &unfinished() const { return Unfinished; }
  uint64_t submitted() const { return Submitted; }
  /// Whether a task that was submitted as number \p Serial or earlier is running.
  bool isRunningUpTo(uint64_t Serial) const;
  Task &runningAs(const Ticket &Own) const { return *Running.at(Own.Line.get()); }

private:
  bool mayStart(const Task &T) const;
  void wantWhatHolds(const Task &T);
  void start(const std::shared_ptr<Task> &T);
  std::shared_ptr<Stream> takeLane(Agent &Runner, const Clock &Before);
  void finish(Task &T);
  void retire(Task &T);
  void drop(Task &T);
  void fail(Task &T, Status Code, std::optional<uint64_t> Address, uint32_t Reason);
  void checkForCycle(const Task &New) const;

  Driver &D;
  std::map<uint64_t, std::shared_ptr<Task>> Unfinished;
  std::vector<std::shared_ptr<Task>> WaitingCopies;
  std::map<const Timeline *, Task *> Running;
  /// A lane is a stream of the scheduler's that holds one task at a time. It is used again by a
  /// task that is ordered after its last one, which keeps clocks short.
  std::vector<std::shared_ptr<Stream>> IdleLanes;
  uint64_t Submitted = 0;
  bool Changed = false;
};

} // namespace ferry::sim::hsa
