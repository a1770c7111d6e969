// The checker's state for one resident team.
#pragma once

#include "utils/simulator/check/device/team_order.h"
#include "utils/simulator/engine/block.h"

#include <optional>

namespace ferry::sim::check {

/// A barrier in hardware waits for no thread that has exited, and takes any other barrier for its
/// own. So a device runtime says which threads the program means, and this holds them to it.
class TeamCheck final : public TeamMonitor {
public:
  TeamCheck(const CheckedLaunch &Launch, Block &Team);
  TeamCheck(const TeamCheck &) = delete;
  TeamCheck &operator=(const TeamCheck &) = delete;
  ~TeamCheck() override;

  static TeamCheck &of(const GpuThread &T) { return static_cast<TeamCheck &>(*T.Team->Check); }

  TeamOrder Order;

  /// \p T is about to wait for the team's first \p Members threads, which must all come to \p At.
  void announceBarrier(GpuThread &T, const Site &At, uint32_t Members);

  void noteStop(const GpuThread &T) override;
  void synchronizeTeam() override { Order.synchronizeTeam(); }
  void synchronizeWarps(uint64_t Warps) override { Order.synchronizeWarps(Warps); }
  void synchronizeLanes(uint32_t Warp, uint64_t Lanes, bool AreAll) override {
    Order.synchronizeLanes(Warp, Lanes, AreAll);
  }
  void noteNewLocals(const std::byte *Where, uint64_t Bytes) override;

  // These are in services.cpp, beside the checks of compiled code's accesses.
  void checkRead(const Site &At, const Range &From) override;
  void checkWrite(const Site &At, const Range &To) override;
  void checkCopy(const Site &At, const Range &To, const Range &From) override;
  /// Until the copy is complete, its destination is unwritten.
  CopyNote startAsyncCopy(const Site &At, const Range &To, const Range &From) override;
  void completeAsyncCopy(CopyNote Note, const Range &To, const Range &From, bool IsOfWave) override;

private:
  struct Meeting {
    Access First;
    uint32_t Members, Arrived;
  };

  [[noreturn]] void reportAbsent(const GpuThread &T, const std::string &Instead) const;

  Block &Team;
  std::optional<Meeting> Open;
  /// Numbers the meetings; each thread has that of the last one that it came to.
  uint64_t Meetings = 0;
  std::vector<uint64_t> Attended;
};

/// An access that \p T makes now, of no bytes yet.
inline Access accessBy(const GpuThread &T, const Site &At) {
  return {TeamCheck::of(T).Order.Team, T.placeOf(At), Now, T.Index, 0, 0, 0};
}

} // namespace ferry::sim::check
