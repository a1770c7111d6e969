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

/// What the driver saw, if it was started before main.
std::atomic<const std::optional<std::string> *> VisibleAtEarlyStart{nullptr};

class CudaPlugin final : public Plugin {
public:
  const char *name() const override { return "cuda"; }
  Vendor vendor() const override { return Vendor::Nvidia; }

  std::string driverVersion() const override {
    return Version ? format("{}.{}", Version / 1000, Version % 1000 / 10) : "";
  }
  std::string driverFile() const override { return File; }

  void loadEarly(bool Starts) override {
    static std::atomic<bool> HasBegun{false};
    if (HasBegun.exchange(true) || Cuda.load() || !Starts)
      return;
    VisibleAtEarlyStart = new std::optional(visibleDevices());
    (void)Cuda.start();
  }

  void start() override {
    HasTried = true;
    Outcome = Cuda.load();
    if (!Outcome)
      Outcome = Cuda.start();
    File = fileOfCode(reinterpret_cast<void *>(Cuda.cuInit));
  }

  Expected<std::vector<std::unique_ptr<Device>>> findDevices() override {
    if (!HasTried)
      start();
    if (const auto *Early = VisibleAtEarlyStart.load(); Early && visibleDevices() != *Early)
      warn("the driver had started before the program changed CUDA_VISIBLE_DEVICES, so the change "
           "has no effect; set FERRY_EARLY_START=off");
    FERRY_TRY(Outcome.copy());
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
  Api Cuda;
  bool HasTried = false;
  Error Outcome;
  int Version = 0;
  std::string File;
};

} // namespace
} // namespace cuda

std::unique_ptr<Plugin> makeCudaPlugin() { return std::make_unique<cuda::CudaPlugin>(); }

} // namespace ferry::plugin
