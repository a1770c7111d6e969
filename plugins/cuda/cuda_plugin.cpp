// NVIDIA GPUs, through the CUDA Driver API.
#include "plugins/cuda/cuda_device.h"
#include "plugins/plugins.h"

namespace ferry::plugin {
namespace cuda {
namespace {

class CudaPlugin final : public Plugin {
public:
  const char *name() const override { return "cuda"; }
  Vendor vendor() const override { return Vendor::Nvidia; }

  std::string driverVersion() const override {
    return Version ? format("{}.{}", Version / 1000, Version % 1000 / 10) : "";
  }

  Expected<std::vector<std::unique_ptr<Device>>> findDevices() override {
    FERRY_TRY(Cuda.load());
    FERRY_TRY(FERRY_CUDA(Cuda, cuInit, 0));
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
  int Version = 0;
};

} // namespace
} // namespace cuda

std::unique_ptr<Plugin> makeCudaPlugin() { return std::make_unique<cuda::CudaPlugin>(); }

} // namespace ferry::plugin
