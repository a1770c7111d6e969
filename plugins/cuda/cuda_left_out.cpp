// Stands in for the CUDA plugin in a build without cuda.h, to say why there is no GPU.
#include "plugins/plugins.h"
#include "support/errors.h"

namespace ferry::plugin {
namespace {

class LeftOutPlugin final : public Plugin {
public:
  const char *name() const override { return "cuda"; }
  Vendor vendor() const override { return Vendor::Nvidia; }
  std::string driverVersion() const override { return {}; }
  Expected<std::vector<std::unique_ptr<Device>>> findDevices() override {
    return failure("this Ferry was built without CUDA; rebuild it with FERRY_CUDA_ROOT set to a "
                   "CUDA toolkit");
  }
};

} // namespace

std::unique_ptr<Plugin> makeCudaPlugin() { return std::make_unique<LeftOutPlugin>(); }

} // namespace ferry::plugin
