// What the program has on each device, for as long as a launch may be recorded.
#pragma once

#include "runtime/record/pointers.h"
#include "runtime/tooling/observer.h"
#include "support/settings.h"

#include <mutex>

namespace ferry::record {

/// Threads: any.
class LiveBlocks final : public Observer {
public:
  struct OfDevice {
    /// While it is held, no other thread gets to free a listed block.
    std::mutex Mutex;
    Blocks All;
    std::map<uint64_t, Pointer> Attached;
  };
  std::array<OfDevice, MaxDevices> Devices;

  void onData(const EventSite &Site, const DataEvent &Event) override;
  void onAttach(const EventSite &Site, const AttachedPointer &Event) override;
};

} // namespace ferry::record
