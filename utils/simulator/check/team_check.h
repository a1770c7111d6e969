// The checker's state for one resident team.
#pragma once

#include "utils/simulator/check/team_order.h"

#include <optional>

namespace ferry::sim {
class Block;
struct GpuThread;
struct Site;
} // namespace ferry::sim

namespace ferry::sim::check {

/// A barrier in hardware waits for no thread that has exited, and takes any other barrier for its
/// own. So a device runtime says which threads the program means, and this holds them to it.
class TeamCheck {
public:
  explicit TeamCheck(Block &Team);
  TeamCheck(const TeamCheck &) = delete;
  TeamCheck &operator=(const TeamCheck &) = delete;
  ~TeamCheck();

  TeamOrder Order;

  /// \p T is about to wait for the team's first \p Members threads, which must all come to \p At.
  void announceBarrier(GpuThread &T, const Site &At, uint32_t Members);
  /// \p T exits, or waits at a barrier in hardware.
  void noteStop(const GpuThread &T);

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

} // namespace ferry::sim::check
