// What observers know of one construct, or of one call of a routine, from its start to its end.
#pragma once

#include "runtime/tooling/source_text.h"

#include <ferry/plugin.h>

#include <list>

namespace ferry {

struct DataEvent {
  /// The last four are of routines, such as omp_target_alloc.
  enum Kind {
    Mapped,
    Unmapped,
    ToDevice,
    ToHost,
    Allocated,
    Freed,
    Associated,
    Disassociated
  } What;
  /// Null if the host has no part in it.
  const void *Host;
  const void *Device;
  size_t Bytes;
  VariableName Name;
  /// The source of a copy from a device to a device.
  const void *Peer = nullptr;
  int PeerDevice = -1;

  bool isCopy() const { return What == ToDevice || What == ToHost; }
};

/// A launch, or something done with data.
struct Operation {
  /// Empty for data.
  std::string_view Kernel;
  plugin::Grid Shape;
  uint32_t TeamsAsked = 0;
  DataEvent Data{};
  uint64_t Id = 0, IssuedAt = 0;
  /// Null unless it is a launch or a copy, and timing was on.
  std::shared_ptr<Interval> OnDevice = {};
  /// An OMPT tool's.
  uint64_t ToolId = 0;

  bool isLaunch() const { return !Kernel.empty(); }
};

/// Threads: the holder of its stream. Its names last until its end.
struct Episode {
  enum Kind { Region, EnterData, ExitData, Update, Routine } What;
  bool NoWait = false;
  SourcePlace Place = {};
  int Device = 0;
  const plugin::DeviceInfo *Info = nullptr;
  unsigned Stream = 0;
  /// Of the thread that issued it, as the kernel numbers them.
  int Thread = 0;
  /// Where the program's call returns to.
  const void *Caller = nullptr;
  uint64_t Id = 0, BeganAt = 0;
  /// When the issuing thread went on without it, or zero.
  uint64_t LeftAt = 0;
  std::list<Operation> Operations = {};
  /// The episode that the stream was in, if a host device's kernel offloads.
  Episode *Outer = nullptr;
  /// An OMPT tool's.
  struct {
    uint64_t Target = 0;
    void *Task = nullptr, *TargetTask = nullptr;
  } Tool = {};

  /// Such as "target update".
  const char *title() const {
    return std::array{"target", "target enter data", "target exit data", "target update",
                      "routine"}[What];
  }
};

/// Unique in the process, and never zero.
inline uint64_t nextEventId() {
  static std::atomic<uint64_t> Last{0};
  return Last.fetch_add(1, std::memory_order_relaxed) + 1;
}

} // namespace ferry
