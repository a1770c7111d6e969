// What a GPU is there for, from the kernel's files. It loads no driver.
#pragma once

#include <ferry/plugin.h>

namespace ferry::plugin {

/// \p Path, which is absolute, under FERRY_SYSTEM_ROOT if that is set.
std::string systemPath(std::string_view Path);

/// \p Function has the bus in its high byte, as AMD's drivers give it.
std::string pciAddress(uint32_t Domain, uint32_t Function);

/// Whether a screen is lit by the GPU at a PCI address such as "0000:03:00.0".
bool drivesDisplay(std::string_view Address);

Role roleOfAmdGpu(std::string_view Processor, std::string_view Address);

} // namespace ferry::plugin
