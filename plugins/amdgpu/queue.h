// One HSA queue, and how packets get into its ring.
#pragma once

#include "plugins/amdgpu/faults.h"

namespace ferry::plugin::amdgpu {

/// Threads: once it is open, any; several may submit at once. It must be idle when it goes.
class Queue {
public:
  /// What a dispatch waits for before it starts.
  struct Dependence {
    /// A signal of work that is already submitted, or null.
    hsa_signal_t Signal{};
    bool EarlierPackets = false;
  };

  Queue() = default;
  Queue(const Queue &) = delete;
  Queue &operator=(const Queue &) = delete;
  ~Queue();
  Error open(const Agent &Gpu, Faults &Log);

  // These give false, with nothing done, if the ring is full.
  bool trySubmit(const hsa_kernel_dispatch_packet_t &Dispatch, Dependence After);
  /// \p Done falls by one when all earlier packets are complete, and \p After, unless it is null,
  /// is zero. No later packet starts before.
  bool tryMarkEnd(hsa_signal_t Done, hsa_signal_t After = {});

  hsa_queue_t *raw() const { return Raw; }

private:
  /// The index of the first of \p Slots free slots, all of which the caller must publish.
  std::optional<uint64_t> claim(uint64_t Slots);
  void ring(uint64_t Index);

  const Api *Hsa = nullptr;
  hsa_queue_t *Raw = nullptr;
};

} // namespace ferry::plugin::amdgpu
