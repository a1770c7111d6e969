// A GPU's first fault. After one, signals may never complete, so every wait watches for it.
#pragma once

#include "plugins/amdgpu/agent.h"

#include <mutex>

namespace ferry::plugin::amdgpu {

/// Threads: any, the driver's own included.
class Faults {
public:
  /// Who may be to blame. The driver says which queue or which GPU, but never which kernel.
  struct Suspects {
    virtual ~Suspects() = default;
    /// Takes no lock, since the driver's thread asks.
    virtual bool anyKernelInFlight() const = 0;
    /// Unfinished kernels on \p Queue, or on any queue if it is null.
    virtual std::vector<std::string> kernelsInFlight(const hsa_queue_t *Queue) = 0;
  };

  /// Starts to listen for the GPU's memory faults.
  Faults(const Agent &Gpu, Suspects &Running);
  ~Faults();
  Faults(const Faults &) = delete;
  Faults &operator=(const Faults &) = delete;

  /// A queue's callback, whose data is a Faults.
  static void onQueueError(hsa_status_t Status, hsa_queue_t *Queue, void *Self);

  bool any() const { return HasFault.load(std::memory_order_acquire); }
  /// Only if any(). The caller holds no stream's lock.
  Error report();

private:
  static hsa_status_t onSystemEvent(const hsa_amd_event_t *Event, void *);
  void note(std::string What, const hsa_queue_t *Where);

  const Agent &Gpu;
  Suspects &Running;
  std::once_flag Noted, Described;
  std::atomic<bool> HasFault{false};
  std::string Cause, Message;
  const hsa_queue_t *FailedQueue = nullptr;
};

} // namespace ferry::plugin::amdgpu
