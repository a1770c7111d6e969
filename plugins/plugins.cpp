#include "plugins/plugins.h"

namespace ferry::plugin {

std::vector<std::unique_ptr<Plugin>> makeGpuPlugins() {
  std::vector<std::unique_ptr<Plugin>> Plugins;
  Plugins.push_back(makeCudaPlugin());
  return Plugins;
}

} // namespace ferry::plugin
