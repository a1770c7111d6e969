#include "utils/simulator/check/device/launches.h"

#include "utils/simulator/check/device/team_check.h"
#include "utils/simulator/engine/kernel_run.h"
#include "utils/simulator/engine/places.h"

#include <fmt/format.h>

namespace ferry::sim::check {
namespace {

/// A report can name the kernels of this many launches.
constexpr size_t RememberedLaunches = 4096;

uint64_t NextTeam = 1;
std::deque<std::shared_ptr<CheckedLaunch>> Latest;
std::vector<std::shared_ptr<CheckedLaunch>> Unobserved;

const CheckedLaunch *launchOf(uint64_t Team) {
  auto Found = std::ranges::find_if(Latest, [&](auto &L) { return L->Teams.contains(Team); });
  return Found == Latest.end() ? nullptr : Found->get();
}

} // namespace

std::unique_ptr<TeamMonitor> CheckedLaunch::watchTeam(Block &Team) const {
  return std::make_unique<TeamCheck>(*this, Team);
}

const TeamRange *CheckedLaunch::findRival(uint64_t Team) const {
  auto After = std::ranges::upper_bound(Rivals, Team, {}, &TeamRange::First);
  return After != Rivals.begin() && After[-1].contains(Team) ? &After[-1] : nullptr;
}

std::shared_ptr<const CheckedLaunch> admitLaunch(const Launch &What, int Device, Ticket Self,
                                                 const Clock &Before) {
  auto New = std::make_shared<CheckedLaunch>();
  New->Teams = {NextTeam, volume(What.Grid), What.WarpSize};
  New->Self = std::move(Self);
  New->Kernel = What.Name;
  New->Title = describeLaunch(What, Device);
  New->Grid = What.Grid;
  New->TeamSize = What.BlockSize;
  NextTeam += New->Teams.Count;

  std::erase_if(Unobserved, [](const auto &Old) { return Old->Self.observed(); });
  for (const std::shared_ptr<CheckedLaunch> &Old : Unobserved)
    if (!Before.covers(Old->Self)) {
      New->Rivals.push_back(Old->Teams);
      if (!Old->Self.completed())
        Old->Rivals.push_back(New->Teams);
    }
  Unobserved.push_back(New);
  if (Latest.size() == RememberedLaunches)
    Latest.pop_back();
  Latest.push_front(New);
  return New;
}

bool isLaunchedAfter(uint64_t Team, uint64_t Earlier) {
  if (Team <= Earlier)
    return false;
  const CheckedLaunch *Later = launchOf(Team);
  return !Later || !Later->findConcurrent(Earlier);
}

std::string describeAccessor(const Access &Made, const Access *Beside) {
  const std::string Place = describePlace(Made.Place);
  const CheckedLaunch *Of = launchOf(Made.Team);
  if (!Of)
    return fmt::format("an earlier launch, thread {}, at {}", Made.Thread, Place);
  std::string Thread =
      fmt::format("team {}, thread {}", describePosition(Of->Grid, Made.Team - Of->Teams.First),
                  describePosition(Of->TeamSize, Made.Thread));
  if (Beside && Of->Teams.contains(Beside->Team))
    return fmt::format("{}, at {}", Thread, Place);
  return fmt::format("{}{}, {}, at {}", Beside ? "another launch, of " : "", Of->Title, Thread,
                     Place);
}

std::string kernelOf(const Access &Made) {
  const CheckedLaunch *Of = launchOf(Made.Team);
  return Of ? Of->Kernel : "";
}

} // namespace ferry::sim::check
