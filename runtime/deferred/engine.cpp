#include "runtime/deferred/engine.h"

#include "runtime/deferred/dispatch.h"

#include <pthread.h>

namespace ferry::deferred {

std::atomic<Engine *> Engine::Current = [] {
  pthread_atfork(nullptr, nullptr, [] {
    auto *Own = new Engine;
    Own->Inherited = Current.exchange(Own);
  });
  return new Engine;
}();

template <typename Function> bool Engine::anyLane(Function &&Holds) {
  return std::ranges::any_of(
      ByDevice, [&](Lanes *Each) { return Each && std::ranges::any_of(Each->All, Holds); });
}

Engine::Engine()
    : Threads({.Work = workOn, .Look = look, .IsAnyLaneBusy = [] {
                 return get().anyLane([](const Lane &Each) { return Each.load() != 0; });
               }}) {}

Lanes &Engine::lanesOf(Device &Target) {
  std::atomic<Lanes *> &Slot = ByDevice[Target.number()];
  Lanes *Found = Slot.load(std::memory_order_acquire);
  if (Found) [[likely]]
    return *Found;
  Target.EndsFinishedConstructs = relieve;
  auto Made = std::make_unique<Lanes>(Target);
  return Slot.compare_exchange_strong(Found, Made.get()) ? *Made.release() : *Found;
}

bool Engine::look() {
  bool AnyPolled = false;
  get().anyLane([&](Lane &Each) {
    if (Each.load() && !Each.isAttended()) {
      Agenda Then;
      Each.poll(Then);
      attend(Then);
      AnyPolled = true;
    }
    return false;
  });
  return AnyPolled;
}

void Engine::relieve(Stream &Starved) {
  Agenda Then;
  for (Lane &Each : get().lanesOf(Starved.device()).All)
    if (Each.stream() == &Starved)
      Each.pollHeld(Then);
    else if (Each.load())
      Each.poll(Then);
  delegate(Then);
}

Schedule &Engine::lendSchedule() {
  const std::scoped_lock Lock(SchedulesMutex);
  if (Unlent.empty())
    return *Schedules.emplace_back(new Schedule);
  Schedule &Reused = *Unlent.back();
  Unlent.pop_back();
  return Reused;
}

void Engine::takeBack(Schedule &Lent) {
  const std::scoped_lock Lock(SchedulesMutex);
  Unlent.push_back(&Lent);
}

std::vector<Schedule *> Engine::schedules() {
  const std::scoped_lock Lock(SchedulesMutex);
  return Schedules;
}

} // namespace ferry::deferred
