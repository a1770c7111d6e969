#pragma once

#include <ferry/device_abi.h>

namespace ferry::device {

/// The state of a generic kernel's state machine: what the main thread tells its workers to run.
/// The main thread writes it while they wait.
struct WorkOrder {
  /// Null ends the kernel.
  void *Wrapper;
  void *Captures[abi::MaxCaptures];
};

/// The caller's team's. No other team may see it, of this launch or of another.
WorkOrder &workOrder();

} // namespace ferry::device
