#include "plugins/plugins.h"

#include "support/errors.h"

namespace ferry::plugin {
namespace {

/// Stands in for a plugin that was built without its vendor's headers, to say why there is no GPU.
class LeftOutPlugin final : public Plugin {
public:
  LeftOutPlugin(const char *Name, Vendor Maker, const char *Reason)
      : Name(Name), Maker(Maker), Reason(Reason) {}

  const char *name() const override { return Name; }
  Vendor vendor() const override { return Maker; }
  std::string driverVersion() const override { return {}; }
  Expected<std::vector<std::unique_ptr<Device>>> findDevices() override {
    return failure("this Ferry was built without {}", Reason);
  }

private:
  const char *Name;
  Vendor Maker;
  const char *Reason;
};

} // namespace

std::vector<std::unique_ptr<Plugin>> makeGpuPlugins() {
  std::vector<std::unique_ptr<Plugin>> Plugins;
#if FERRY_HAVE_CUDA
  Plugins.push_back(makeCudaPlugin());
#else
  Plugins.push_back(std::make_unique<LeftOutPlugin>(
      "cuda", Vendor::Nvidia, "CUDA; rebuild it with FERRY_CUDA_ROOT set to a CUDA toolkit"));
#endif
#if FERRY_HAVE_HSA
  Plugins.push_back(makeAmdgpuPlugin());
#else
  Plugins.push_back(std::make_unique<LeftOutPlugin>(
      "amdgpu", Vendor::Amd, "the HSA headers; install libhsa-runtime-dev and rebuild it"));
#endif
  return Plugins;
}

} // namespace ferry::plugin
