#pragma once

#include <stdint.h>

namespace ferry::device {

/// The most variables that one parallel region may capture.
inline constexpr uint32_t MaxCaptures = 64;

/// The state of a generic kernel's state machine: what the main thread tells its workers to run.
/// The main thread writes it while they wait.
struct WorkOrder {
  /// Null ends the kernel. Under the optimizer's own state machine it is a token, not a function.
  void *Wrapper;
  void *Captures[MaxCaptures];
};

/// The caller's team's. No other team may see it, of this launch or of another.
WorkOrder &workOrder();

} // namespace ferry::device
