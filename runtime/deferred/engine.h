// What the process has for deferred constructs: its lanes, its schedules and its threads.
#pragma once

#include "runtime/deferred/crew.h"
#include "runtime/deferred/lane.h"
#include "runtime/deferred/schedule.h"

namespace ferry::deferred {

/// Threads: any. Ownership: never destroyed. A forked child has none of its parent's threads or
/// tasks, so it gets an engine of its own.
class Engine {
public:
  static Engine &get() { return *Current.load(std::memory_order_relaxed); }

  Lanes &lanesOf(Device &Target);
  Schedule &lendSchedule();
  void takeBack(Schedule &Lent);
  std::vector<Schedule *> schedules();

  Crew Threads;

private:
  Engine();
  /// Stops at the first lane for which \p Holds is true, and says whether there was one.
  template <typename Function> bool anyLane(Function &&Holds);
  static bool look();
  static void relieve(Stream &Starved);

  static std::atomic<Engine *> Current;

  /// The parent process's, which is only kept from looking like a leak.
  Engine *Inherited = nullptr;
  std::array<std::atomic<Lanes *>, MaxDevices> ByDevice{};
  std::mutex SchedulesMutex;
  std::vector<Schedule *> Schedules, Unlent;
};

} // namespace ferry::deferred
