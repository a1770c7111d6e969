// One AMD GPU.
#pragma once

#include "plugins/amdgpu/queue_pool.h"
#include "support/print_reader.h"

namespace ferry::plugin::amdgpu {

class AmdStream;

class AmdDevice final : public Device, private Faults::Suspects {
public:
  /// Reads the GPU's properties, which creates no queue.
  static Expected<std::unique_ptr<Device>> describe(const Api &Hsa, const Machine &Whole,
                                                    hsa_agent_t Handle);

  AmdDevice(const Api &Hsa, const Machine &Whole, hsa_agent_t Handle) : Gpu(Hsa, Whole, Handle) {}
  ~AmdDevice() override;

  const DeviceInfo &info() const override { return Gpu.Info; }
  unsigned rank(const Image &Code) const override;
  Error open(const DeviceLimits &Wishes) override;
  Expected<std::unique_ptr<Module>> load(const Image &Code) override;
  Expected<std::unique_ptr<Stream>> makeStream() override;
  Expected<void *> allocate(MemoryKind Kind, size_t Bytes) override;
  Error free(MemoryKind Kind, void *Address) override;
  Expected<void *> pin(void *Host, size_t Bytes) override;
  Error unpin(void *Host) override;
  bool canAccess(const void *Host, size_t Bytes) override;
  bool isDriverMemory(const void *Address) override;
  std::optional<Global> allocationAround(const void *Address) override;
  bool takesFastAtomics(const void *Address) override;
  ForeignHandles foreignHandles() override;
  Expected<std::unique_ptr<ForeignStream>> makeForeignStream() override;

  // For its streams.
  const Agent &agent() const { return Gpu; }
  QueuePool &queues() { return *Queues; }
  Faults &faults() { return *Log; }
  Error enableCopyTiming();
  void addStream(AmdStream &Added);
  void removeStream(AmdStream &Removed);
  /// Writes out what kernels have printed.
  void print() {
    if (HasServices.load(std::memory_order_acquire))
      Printer->drain();
  }

private:
  bool anyKernelInFlight() const override;
  std::vector<std::string> kernelsInFlight(const hsa_queue_t *Queue) override;

  bool migrates(MemoryKind Kind) const {
    return Kind == MemoryKind::Managed && Gpu.Info.ReachesPageableMemory;
  }
  /// Gives the image what CUDA's driver would: a channel for printf, and a heap.
  Error provideServices(Module &Loaded);
  Error makeServices(Stream &On);

  Agent Gpu;
  DeviceLimits Limits;
  std::unique_ptr<Faults> Log;
  std::unique_ptr<QueuePool> Queues;
  /// Once set, the driver's thread may look at the queues.
  std::atomic<bool> IsOpen{false};

  std::mutex StreamsMutex;
  std::vector<AmdStream *> Streams;

  std::mutex ServicesMutex;
  services::Table Services{};
  std::unique_ptr<PrintReader> Printer;
  std::atomic<bool> HasServices{false}, TimesCopies{false};
};

} // namespace ferry::plugin::amdgpu
