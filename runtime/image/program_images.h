// The device images in a program's offload binaries.
#pragma once

#include "support/elf_file.h"

#include <ferry/plugin.h>

namespace ferry {

/// The images borrow from \p File. There are none if it is not an ELF file with device code.
std::vector<plugin::Image> imagesInProgram(ByteSpan File);

/// Identifies \p Code, which a program has registered, by the offload binary around it in \p
/// Segment.
plugin::Image registeredImage(ByteSpan Code, ByteSpan Segment);

} // namespace ferry
