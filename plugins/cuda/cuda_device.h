// One NVIDIA GPU.
#pragma once

#include "plugins/cuda/cuda_api.h"

#include <ferry/plugin.h>

#include <mutex>

namespace ferry::plugin::cuda {

class CudaDevice final : public Device {
public:
  /// Reads the GPU's properties, which creates no context.
  static Expected<std::unique_ptr<Device>> describe(const Api &Cuda, int Ordinal);

  explicit CudaDevice(const Api &Cuda) : Primary{Cuda} {}
  ~CudaDevice() override;

  const DeviceInfo &info() const override { return Info; }
  unsigned rank(const Image &Code) const override;
  Error open(const DeviceLimits &Limits) override;
  Expected<std::unique_ptr<Module>> load(const Image &Code) override;
  Expected<std::unique_ptr<Stream>> makeStream() override;
  Expected<std::vector<std::byte>> assemble(const std::string &Ptx) override;
  Expected<void *> allocate(MemoryKind Kind, size_t Bytes) override;
  Error free(MemoryKind Kind, void *Address) override;
  Expected<void *> pin(void *Host, size_t Bytes) override;
  Error unpin(void *Host) override;
  bool canAccess(const void *Host, size_t Bytes) override;
  bool isDriverMemory(const void *Address) override;
  std::optional<Global> allocationAround(const void *Address) override;
  ForeignHandles foreignHandles() override;
  Expected<std::unique_ptr<ForeignStream>> makeForeignStream() override;

  const Context &context() const { return Primary; }

private:
  Error readProperties(int Ordinal);
  Error makeRoomForRecursion();

  Context Primary;
  CUdevice Handle = 0;
  DeviceInfo Info;
  int Major = 0, Minor = 0;

  std::mutex StackMutex;
  bool StackIsSettled = false;
};

} // namespace ferry::plugin::cuda
