// Which of a program's IR may be compiled for a device.
#pragma once

#include <ferry/plugin.h>

namespace ferry {

/// The images whose IR may suit \p Target, closest first. The compiler has the last word, since
/// only it sees what the IR uses.
std::vector<const plugin::Image *> irFor(const plugin::DeviceInfo &Target,
                                         std::span<const plugin::Image> Images);

/// Why no IR was compiled for \p Target, or nothing if it is of another vendor than all the code.
std::string explainNoIr(const plugin::DeviceInfo &Target, std::span<const plugin::Image> Images,
                        bool JitIsOn);

} // namespace ferry
