// A logical stream: the locking and the waiting around a Pipeline.
#pragma once

#include "plugins/amdgpu/pipeline.h"
#include "support/spin_lock.h"

namespace ferry::plugin::amdgpu {

class AmdDevice;

/// It has no thread of its own: whoever enqueues, queries or waits moves its work along.
class AmdStream final : public Stream {
public:
  explicit AmdStream(AmdDevice &Owner);
  /// Waits for the work, unless the GPU will never finish it.
  ~AmdStream() override;

  Error copyToDevice(void *To, const void *From, size_t Bytes, HostMemory Kind) override;
  Error copyToHost(void *To, const void *From, size_t Bytes, HostMemory Kind) override;
  Error copyFromDevice(void *To, Device &Source, const void *From, size_t Bytes) override;
  Error fill(void *To, uint8_t Value, size_t Bytes) override;
  Error launch(Kernel &Code, const Grid &Shape, std::span<void *const> Parameters) override;
  Error launchPacked(Kernel &Code, const Grid &Shape,
                     std::span<const std::byte> Parameters) override;
  Error orderAfter(Ticket Other) override;
  Error join(ForeignStream &Other) override;
  Expected<bool> query(uint64_t Sequence) override;
  Error wait(uint64_t Sequence) override;

  void listKernels(const hsa_queue_t *Queue, std::vector<std::string> &Names);

private:
  using Lock = std::unique_lock<SpinLock>;

  Error enqueueCopy(const Transfer &Copy);
  /// Waits while the host holds too much of this stream's work, and then takes the lock.
  Expected<Lock> lockForEnqueue();
  // These need the lock, and may have released it if they fail.
  Error enqueue(Lock &Holding, const Operation &Next);
  Error checkHealth(Lock &Holding);
  Error advance(Lock &Holding);
  void publishProgress();

  AmdDevice &Owner;
  const Agent &Gpu;
  /// Never held across a wait. Only a thread that needs this stream's ticket contends for it.
  SpinLock Mutex;
  std::unique_ptr<Pipeline> Work;
  /// Why accepted work was lost, after which the stream takes no more.
  std::string Breakage;
};

} // namespace ferry::plugin::amdgpu
