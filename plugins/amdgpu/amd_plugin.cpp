// AMD GPUs, through the HSA runtime.
#include "plugins/amdgpu/amd_device.h"
#include "plugins/plugins.h"
#include "support/files.h"

#include <unistd.h>

namespace ferry::plugin {
namespace amdgpu {
namespace {

/// The runtime gives one code for every reason not to start.
Error explainFailedStart(const Error &Failure) {
  constexpr const char *KernelDriver = "/dev/kfd";
  if (access(KernelDriver, F_OK) != 0)
    return {ErrorKind::Absent, format("no AMD GPU driver is loaded: there is no {}", KernelDriver)};
  if (access(KernelDriver, R_OK | W_OK) != 0)
    return failure("this user may not open {}; join its group, usually 'render'", KernelDriver);
  return failure("{}; check rocminfo", Failure.message());
}

class AmdgpuPlugin final : public Plugin {
public:
  ~AmdgpuPlugin() override {
    if (IsStarted && !Hsa.isInForkedChild())
      warnOnFailure(Hsa.check(Hsa.hsa_shut_down(), "hsa_shut_down"));
  }

  const char *name() const override { return "amdgpu"; }
  Vendor vendor() const override { return Vendor::Amd; }
  std::string driverVersion() const override { return Version; }
  std::string driverFile() const override { return File; }

  // Only the library's static destructors matter, so hsa_init can wait.
  void loadEarly(bool) override { (void)Hsa.load(); }

  void start() override {
    HasTried = true;
    Outcome = Hsa.load();
    File = fileOfCode(reinterpret_cast<void *>(Hsa.hsa_init));
    if (Outcome)
      return;
    Outcome = Hsa.check(Hsa.hsa_init(), "hsa_init");
    IsStarted = !Outcome;
    if (Outcome.is(ErrorKind::OutOfMemory))
      Outcome = explainFailedStart(Outcome);
  }

  Expected<std::vector<std::unique_ptr<Device>>> findDevices() override {
    if (!HasTried)
      start();
    FERRY_TRY(Outcome.copy());
    uint16_t Major = 0, Minor = 0;
    FERRY_TRY(FERRY_HSA(Hsa, hsa_system_get_info, HSA_SYSTEM_INFO_VERSION_MAJOR, &Major));
    FERRY_TRY(FERRY_HSA(Hsa, hsa_system_get_info, HSA_SYSTEM_INFO_VERSION_MINOR, &Minor));
    Version = format("HSA {}.{}", Major, Minor);

    FERRY_TRY(Whole.survey(Hsa));
    if (Whole.Gpus.empty())
      return Error(ErrorKind::Absent,
                   "the HSA runtime lists no GPU; check rocminfo and ROCR_VISIBLE_DEVICES");
    std::vector<std::unique_ptr<Device>> Devices;
    for (hsa_agent_t Handle : Whole.Gpus) {
      Expected<std::unique_ptr<Device>> Gpu = AmdDevice::describe(Hsa, Whole, Handle);
      if (!Gpu)
        return Gpu.takeError().context(format("reading the properties of GPU {}", Devices.size()));
      Devices.push_back(std::move(*Gpu));
    }
    return Devices;
  }

private:
  Api Hsa;
  Machine Whole;
  bool HasTried = false, IsStarted = false;
  Error Outcome;
  std::string Version, File;
};

} // namespace
} // namespace amdgpu

std::unique_ptr<Plugin> makeAmdgpuPlugin() { return std::make_unique<amdgpu::AmdgpuPlugin>(); }

} // namespace ferry::plugin
