#include "utils/simulator/check/device/team_order.h"

#include "utils/simulator/engine/block.h"

#include <map>

namespace ferry::sim::check {
namespace {

constexpr uint64_t AllLanes = UINT64_MAX;

std::map<const std::byte *, Knowledge> DeviceFlags;
Knowledge ToldToHost;

template <typename Table>
void publish(Table &Flags, const std::byte *Where, const Knowledge &News, bool KeepsEarlier) {
  if (!KeepsEarlier && !Flags.empty())
    Flags.erase(Where);
  if (!News.empty())
    Flags[Where].add(News);
}

template <typename Table> void gather(const Table &Flags, const std::byte *Where, Knowledge &Into) {
  if (auto Found = Flags.find(Where); Found != Flags.end())
    Into.add(Found->second);
}

} // namespace

TeamOrder::TeamOrder(const CheckedLaunch &Launch, uint64_t Index, uint32_t ThreadCount)
    : Launch(Launch), Team(Launch.Teams.First + Index), Threads(ThreadCount) {}

bool TeamOrder::isLearnt(const Access &Old, uint32_t Thread) const {
  const uint32_t WarpSize = Launch.findConcurrent(Old.Team)->WarpSize;
  const Knowledge &Known = Threads[Thread].Own.Others;
  // Whoever has heard from a launch knows of all that came before that launch.
  return Known.covers(Old.Team, Old.Thread / WarpSize, Old.Thread % WarpSize, Old.Time) ||
         std::ranges::any_of(Known.facts(),
                             [&](const Fact &F) { return isLaunchedAfter(F.Team, Old.Team); });
}

template <typename ForEachMember>
void TeamOrder::share(ForEachMember ForEach, std::span<Fact> More) {
  View Common;
  ForEach([&](const View &Own) {
    Common.TeamTime = std::max(Common.TeamTime, Own.TeamTime);
    Common.Others.add(Own.Others);
  });
  if (!More.empty())
    Common.Others.add(More);
  ForEach([&](View &Own) {
    Own.TeamTime = Common.TeamTime;
    Own.Others = Common.Others;
  });
}

void TeamOrder::synchronizeTeam() {
  Threads.front().Own.TeamTime = ++Now;
  share(
      [&](auto Visit) {
        for (ThreadState &Each : Threads)
          Visit(Each.Own);
      },
      {});
  // The team now knows all of these, so later atomics need not carry them.
  for (ThreadState &Each : Threads)
    Each.ToTeam = {};
  Flags.clear();
}

void TeamOrder::synchronizeWarps(uint64_t Warps) {
  std::vector<Fact> Arrivals;
  ++Now;
  forEachBit(Warps, [&](int32_t Warp) { Arrivals.push_back({Team, Warp, AllLanes, Now}); });
  share(
      [&](auto Visit) {
        for (size_t Index = 0; Index < Threads.size(); ++Index)
          if (Warps >> Index / Launch.Teams.WarpSize & 1)
            Visit(Threads[Index].Own);
      },
      Arrivals);
}

void TeamOrder::synchronizeLanes(uint32_t Warp, uint64_t Lanes, bool AreAll) {
  if (std::has_single_bit(Lanes))
    return;
  auto ForEach = [&, First = &Threads[size_t{Warp} * Launch.Teams.WarpSize]](auto Visit) {
    forEachBit(Lanes, [&](uint32_t Lane) { Visit(First[Lane].Own); });
  };
  Fact Arrival{Team, static_cast<int32_t>(Warp), Lanes, ++Now};
  share(ForEach, {&Arrival, AreAll ? 0U : 1U});
  if (AreAll)
    ForEach([](View &Own) { Own.WarpTime = Now; });
}

void TeamOrder::release(uint32_t Thread, Scope For) {
  ThreadState &T = Threads[Thread];
  T.ToTeam = {T.Own, ++Now};
  if (For == Scope::Device)
    T.ToDevice = T.ToTeam;
}

const Knowledge &TeamOrder::contentsOf(Release &Made, uint32_t Thread) const {
  if (Made.Time) {
    const auto Warp = static_cast<int32_t>(Thread / Launch.Teams.WarpSize);
    Fact Own[] = {{Team, Fact::WholeTeam, AllLanes, Made.Then.TeamTime},
                  {Team, Warp, AllLanes, Made.Then.WarpTime},
                  {Team, Warp, uint64_t{1} << Thread % Launch.Teams.WarpSize, Made.Time}};
    Made.Then.Others.add(Own);
    Made.Time = 0;
  }
  return Made.Then.Others;
}

void TeamOrder::writeFlag(uint32_t Thread, const Flag &Word, bool KeepsEarlier) {
  ThreadState &T = Threads[Thread];
  publish(Flags, Word.Where, contentsOf(T.ToTeam, Thread), KeepsEarlier);
  if (Word.CrossesTeams && Word.IsOnHost)
    ToldToHost.add(contentsOf(T.ToDevice, Thread));
  else if (Word.CrossesTeams)
    publish(DeviceFlags, Word.Where, contentsOf(T.ToDevice, Thread), KeepsEarlier);
}

void TeamOrder::readFlag(uint32_t Thread, const Flag &Word) {
  ThreadState &T = Threads[Thread];
  gather(Flags, Word.Where, T.FromTeam);
  if (Word.CrossesTeams && Word.IsOnHost)
    T.FromDevice.add(ToldToHost);
  else if (Word.CrossesTeams)
    gather(DeviceFlags, Word.Where, T.FromDevice);
}

void TeamOrder::acquire(uint32_t Thread, Scope From) {
  ThreadState &T = Threads[Thread];
  T.Own.Others.add(std::exchange(T.FromTeam, {}));
  if (From == Scope::Device)
    T.Own.Others.add(std::exchange(T.FromDevice, {}));
}

void TeamOrder::forgetFlags(const std::byte *Where, uint64_t Bytes) {
  DeviceFlags.erase(DeviceFlags.lower_bound(Where), DeviceFlags.lower_bound(Where + Bytes));
}

} // namespace ferry::sim::check
