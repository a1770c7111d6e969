// What the engine tells a checker. The engine knows no checker: a driver installs one.
// Everything here needs the scheduler's lock.
#pragma once

#include "utils/simulator/engine/clock.h"
#include "utils/simulator/engine/site.h"

#include <array>
#include <memory>

namespace ferry::sim {

class Block;
class Instrumenter;
struct Allocation;
struct GpuThread;
struct Launch;

/// A range that one of the engine's services accesses for the running thread.
struct Range {
  uint64_t Address;
  std::byte *Where;
  uint64_t Bytes;
};

/// What a monitor keeps with an asynchronous copy until it completes.
using CopyNote = std::array<uint64_t, 2>;

/// Watches one resident team.
class TeamMonitor {
public:
  virtual ~TeamMonitor() = default;

  /// \p T exits, or waits at a barrier in hardware.
  virtual void noteStop(const GpuThread &T) = 0;
  virtual void synchronizeTeam() = 0;
  /// \p Warps and \p Lanes have a bit for each that takes part.
  virtual void synchronizeWarps(uint64_t Warps) = 0;
  virtual void synchronizeLanes(uint32_t Warp, uint64_t Lanes, bool AreAll) = 0;

  // These run on the fiber of the thread that makes the access.
  /// A read whose value takes effect.
  virtual void checkRead(const Site &At, const Range &From) = 0;
  virtual void checkWrite(const Site &At, const Range &To) = 0;
  virtual void checkCopy(const Site &At, const Range &To, const Range &From) = 0;
  virtual void noteNewLocals(const std::byte *Where, uint64_t Bytes) = 0;
  virtual CopyNote startAsyncCopy(const Site &At, const Range &To, const Range &From) = 0;
  virtual void completeAsyncCopy(CopyNote Note, const Range &To, const Range &From,
                                 bool IsOfWave) = 0;
};

/// Watches one launch.
class LaunchMonitor {
public:
  virtual ~LaunchMonitor() = default;
  virtual std::unique_ptr<TeamMonitor> watchTeam(Block &Team) const = 0;
};

class Monitor {
public:
  virtual ~Monitor() = default;

  /// \p A is new.
  virtual void noteFresh(const Allocation &A) = 0;
  virtual void noteFreed(const Allocation &A) = 0;
  /// \p What is enqueued as \p Self, after the work in \p Before.
  virtual std::shared_ptr<const LaunchMonitor> watchLaunch(const Launch &What, int Device,
                                                           Ticket Self, const Clock &Before) = 0;
  /// It needs no lock.
  virtual const Instrumenter &instrumenter() const = 0;
};

/// Null unless checking is on. A driver sets it when it starts, and never frees it.
inline Monitor *Checker = nullptr;

} // namespace ferry::sim
