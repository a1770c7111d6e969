// What a device image is for, and which of a program's images a device should get.
#pragma once

#include "support/elf_file.h"

#include <ferry/plugin.h>

namespace ferry {

bool isBitcode(ByteSpan Bytes);

/// Never fails: what Ferry cannot read is Vendor::Unknown, which no device takes. So is bare IR,
/// since only its wrapper says cheaply what it is for.
plugin::Image identifyImage(ByteSpan Bytes);

/// The images that \p Target can run as they are, best first.
std::vector<const plugin::Image *> imagesFor(const plugin::Device &Target,
                                             std::span<const plugin::Image> Images);

/// Such as "sm_80, sm_90 and host".
std::string listArchitectures(std::span<const plugin::Image> Images);

/// Says which architectures \p Images hold, which one \p Target needs, and the flag to add.
std::string explainMismatch(const plugin::DeviceInfo &Target, std::span<const plugin::Image> Images,
                            bool JitIsOn);

} // namespace ferry
