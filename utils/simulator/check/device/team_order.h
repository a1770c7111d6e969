// What is ordered before each thread of a team: happens-before, as both vendors define it.
#pragma once

#include "utils/simulator/check/device/knowledge.h"
#include "utils/simulator/check/device/launches.h"

#include <unordered_map>

namespace ferry::sim::check {

class TeamOrder {
public:
  TeamOrder(const CheckedLaunch &Launch, uint64_t Index, uint32_t ThreadCount);

  const CheckedLaunch &Launch;
  const uint64_t Team;

  /// Whether \p Old happened before what \p Thread does next.
  bool isOrdered(const Access &Old, uint32_t Thread) const {
    return isPlainlyOrdered(Old, Thread) || isLearnt(Old, Thread);
  }
  /// The same without a search, so it can miss.
  bool isPlainlyOrdered(const Access &Old, uint32_t Thread) const {
    if (Old.Team != Team)
      return !Launch.findConcurrent(Old.Team);
    const View &Own = Threads[Thread].Own;
    return Old.Thread == Thread || Old.Time < Own.TeamTime ||
           (Old.Time < Own.WarpTime && (Old.Thread ^ Thread) < Launch.Teams.WarpSize);
  }

  /// The latest time at which an access of the same warp is ordered before \p Thread.
  uint64_t lastTimeOfWarp(uint32_t Thread) const {
    return std::max({Threads[Thread].Own.WarpTime, Threads[Thread].Own.TeamTime, uint64_t{1}}) - 1;
  }

  void synchronizeTeam();
  /// \p Warps has a bit for each.
  void synchronizeWarps(uint64_t Warps);
  void synchronizeLanes(uint32_t Warp, uint64_t Lanes, bool AreAll);

  /// A word that atomics pass knowledge through.
  struct Flag {
    const std::byte *Where;
    /// Whether threads of other teams count: it is in global memory, and the atomic's scope is
    /// wide.
    bool CrossesTeams;
    /// The host can pass on what it learns there, through any other such word.
    bool IsOnHost;
  };

  // An atomic synchronizes through these: a release comes before a write, and an acquire after a
  // read. An ordering of the atomic's own is a fence next to it.
  void release(uint32_t Thread, Scope For);
  void writeFlag(uint32_t Thread, const Flag &Word, bool KeepsEarlier);
  void readFlag(uint32_t Thread, const Flag &Word);
  void acquire(uint32_t Thread, Scope From);

  /// Call it when memory is freed.
  static void forgetFlags(const std::byte *Where, uint64_t Bytes);

private:
  struct View {
    /// All that its own team, and its own warp, did before these times.
    uint64_t TeamTime = 0, WarpTime = 0;
    Knowledge Others;
  };
  /// A view as it was at a fence. Few are ever published, so that is when it becomes Knowledge.
  struct Release {
    View Then;
    uint64_t Time = 0;
  };
  struct ThreadState {
    View Own;
    Release ToTeam, ToDevice;
    /// What the flags that it has read hold, until it acquires that.
    Knowledge FromTeam, FromDevice;
  };

  bool isLearnt(const Access &Old, uint32_t Thread) const;
  const Knowledge &contentsOf(Release &Made, uint32_t Thread) const;
  template <typename ForEachMember> void share(ForEachMember ForEach, std::span<Fact> More);

  std::vector<ThreadState> Threads;
  std::unordered_map<const std::byte *, Knowledge> Flags;
};

} // namespace ferry::sim::check
