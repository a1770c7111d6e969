// NVIDIA GPUs, through the CUDA Driver API.
#include "plugins/cuda/cuda_device.h"
#include "plugins/plugins.h"
#include "support/files.h"

#include <cstdlib>

namespace ferry::plugin {
namespace cuda {
namespace {

std::optional<std::string> visibleDevices() {
  const char *List = std::getenv("CUDA_VISIBLE_DEVICES");
  return List ? std::optional<std::string>(List) : std::nullopt;
}

/// The driver starts once in a process, and a failure is final.
struct Driver {
  Driver() : Failure(Cuda.load()) {
    if (!Failure)
      Failure = FERRY_CUDA(Cuda, cuInit, 0);
  }

  static const Driver &get() {
    HasBegun = true;
    static const auto *Only = new Driver;
    return *Only;
  }

  static inline std::atomic<bool> HasBegun{false};
  Api Cuda;
  Error Failure;
  const std::optional<std::string> VisibleAtStart = visibleDevices();
};

class CudaPlugin final : public Plugin {
public:
  const char *name() const override { return "cuda"; }
  Vendor vendor() const override { return Vendor::Nvidia; }

  std::string driverVersion() const override {
    return Version ? format("{}.{}", Version / 1000, Version % 1000 / 10) : "";
  }
  std::string driverFile() const override { return File; }

  void startEarly() override {
    // cuInit sets up the exit handler that shuts the driver down.
    if (!Driver::HasBegun.exchange(true))
      Driver::get();
  }

  Expected<std::vector<std::unique_ptr<Device>>> findDevices() override {
    const Driver &Started = Driver::get();
    const Api &Cuda = Started.Cuda;
    File = fileOfCode(reinterpret_cast<void *>(Cuda.cuInit));
    if (Cuda.cuInit && visibleDevices() != Started.VisibleAtStart)
      warn("the driver had started before the program changed CUDA_VISIBLE_DEVICES, so the change "
           "has no effect; set FERRY_EARLY_START=off");
    FERRY_TRY(Started.Failure.copy());
    FERRY_TRY(FERRY_CUDA(Cuda, cuDriverGetVersion, &Version));
    int Count = 0;
    FERRY_TRY(FERRY_CUDA(Cuda, cuDeviceGetCount, &Count));
    if (Count == 0)
      return Cuda.check(CUDA_ERROR_NO_DEVICE, "cuDeviceGetCount");

    std::vector<std::unique_ptr<Device>> Devices;
    for (int Ordinal = 0; Ordinal < Count; ++Ordinal) {
      Expected<std::unique_ptr<Device>> Gpu = CudaDevice::describe(Cuda, Ordinal);
      if (!Gpu)
        return Gpu.takeError().context(format("reading the properties of GPU {}", Ordinal));
      Devices.push_back(std::move(*Gpu));
    }
    return Devices;
  }

private:
  int Version = 0;
  std::string File;
};

} // namespace
} // namespace cuda

std::unique_ptr<Plugin> makeCudaPlugin() { return std::make_unique<cuda::CudaPlugin>(); }

} // namespace ferry::plugin
