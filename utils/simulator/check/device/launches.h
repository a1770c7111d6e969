// Which launch a team is of, and which launches nothing orders.
#pragma once

#include "utils/simulator/check/device/access.h"
#include "utils/simulator/engine/clock.h"
#include "utils/simulator/engine/dim3.h"
#include "utils/simulator/engine/monitor.h"

#include <string>

namespace ferry::sim::check {

/// The numbers of one launch's teams.
struct TeamRange {
  uint64_t First, Count;
  uint32_t WarpSize;

  bool contains(uint64_t Team) const { return Team - First < Count; }
};

struct CheckedLaunch final : LaunchMonitor {
  TeamRange Teams;
  /// The launches that neither a stream nor a wait of the host's orders with this one, in order.
  std::vector<TeamRange> Rivals;
  Ticket Self;
  std::string Kernel, Title;
  Dim3 Grid, TeamSize;

  std::unique_ptr<TeamMonitor> watchTeam(Block &Team) const override;

  /// Null if \p Team is of an earlier launch that is ordered before this one.
  const TeamRange *findConcurrent(uint64_t Team) const {
    return Teams.contains(Team) ? &Teams : Rivals.empty() ? nullptr : findRival(Team);
  }

private:
  const TeamRange *findRival(uint64_t Team) const;
};

/// Call it when \p What is enqueued as \p Self, after the work in \p Before.
std::shared_ptr<const CheckedLaunch> admitLaunch(const Launch &What, int Device, Ticket Self,
                                                 const Clock &Before);

/// Whether the launch of \p Team is ordered after that of \p Earlier, or is too old to tell.
bool isLaunchedAfter(uint64_t Team, uint64_t Earlier);

/// The kernel, team, thread and line. With \p Beside, it leaves out what the two have in common.
std::string describeAccessor(const Access &Made, const Access *Beside = nullptr);

/// Its symbol. Empty if the launch is too old.
std::string kernelOf(const Access &Made);

} // namespace ferry::sim::check
