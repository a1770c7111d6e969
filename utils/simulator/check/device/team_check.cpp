#include "utils/simulator/check/device/team_check.h"

#include "utils/simulator/check/device/shadow.h"
#include "utils/simulator/check/device/suspects.h"
#include "utils/simulator/engine/kernel_run.h"
#include "utils/simulator/engine/places.h"
#include "utils/simulator/engine/report.h"

#include <fmt/format.h>

namespace ferry::sim::check {

TeamCheck::TeamCheck(const CheckedLaunch &Launch, Block &Team)
    : Order(Launch, Team.Index, Team.threads().size()), Team(Team),
      Attended(Team.threads().size()) {
  renew(Team.Shared.data(), Team.Shared.size(), Contents::Unwritten);
}

TeamCheck::~TeamCheck() {
  settleRaces();
  renew(Team.Shared.data(), Team.Shared.size(), Contents::Written);
}

void TeamCheck::noteNewLocals(const std::byte *Where, uint64_t Bytes) {
  mark(Where, Bytes, Contents::Written);
}

void TeamCheck::announceBarrier(GpuThread &T, const Site &At, uint32_t Members) {
  const Access Own = accessBy(T, At);
  if (!Open) {
    Open = {Own, std::min<uint32_t>(Members, Attended.size()), 0};
    ++Meetings;
    for (const GpuThread &Other : Team.threads().first(Open->Members))
      if (Other.Now == GpuThread::State::Exited || Other.Now == GpuThread::State::AtBarrier)
        noteStop(Other);
  } else if (Attended[T.Index] == Meetings) {
    // In lock-step, a part of a wave takes the whole through the barrier.
    auto Absent = std::ranges::find_if(Attended, [&](uint64_t Last) { return Last != Meetings; });
    reportAbsent(Team.threads()[Absent - Attended.begin()], "has gone round it");
  } else if (Own.Place != Open->First.Place && hasLine(Own.Place) &&
             describePlace(Own.Place) != describePlace(Open->First.Place)) {
    reportAbsent(T, "waits at another, at " + describePlace(Own.Place));
  }
  Attended[T.Index] = Meetings;
  if (Open && ++Open->Arrived == Open->Members)
    Open.reset();
}

void TeamCheck::noteStop(const GpuThread &T) {
  settleRaces();
  if (Open && T.Index < Open->Members && Attended[T.Index] != Meetings)
    reportAbsent(T, "has left the region without it");
}

void TeamCheck::reportAbsent(const GpuThread &T, const std::string &Instead) const {
  const Meeting Missed = Open.value_or(Meeting{});
  sim::report(
      {Check::Barrier,
       Finding::Fatal,
       fmt::format("{}: not all of the {} threads reach this barrier: thread {} {}; move the "
                   "barrier out of any branch or loop that differs between threads",
                   describeAccessor(Missed.First), Missed.Members, T.Index, Instead),
       kernelOf(Missed.First),
       {stackOf(Missed.First.Place)}});
  __builtin_unreachable();
}

} // namespace ferry::sim::check
