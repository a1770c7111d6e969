// The device images in a program's offload binaries.
#pragma once

#include "support/elf_file.h"

#include <ferry/plugin.h>

namespace ferry {

/// The images borrow from \p File. There are none if it is not an ELF file with device code.
std::vector<plugin::Image> imagesInProgram(ByteSpan File);

/// \p Code lies in \p Segment. IR does not say which GPU it is for, so of that this gives the
/// offload binary around it.
ByteSpan selfContained(ByteSpan Code, ByteSpan Segment);

/// Identifies \p Code, which a program has registered.
plugin::Image registeredImage(ByteSpan Code, ByteSpan Segment);

} // namespace ferry
