// The plugins that are built into Ferry. Making one loads no driver.
#pragma once

#include <ferry/plugin.h>

namespace ferry::plugin {

std::unique_ptr<Plugin> makeCudaPlugin();
std::unique_ptr<Plugin> makeAmdgpuPlugin();
std::unique_ptr<Plugin> makeHostPlugin(unsigned Devices);

/// In the order in which their devices are numbered.
std::vector<std::unique_ptr<Plugin>> makeGpuPlugins();

} // namespace ferry::plugin
