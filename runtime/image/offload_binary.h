// The device images inside an executable or a shared object on disk.
#pragma once

#include "support/elf_file.h"

#include <ferry/plugin.h>

namespace ferry {

/// The images borrow from \p File. There are none if it is not an ELF file with device code.
std::vector<plugin::Image> imagesInProgram(ByteSpan File);

} // namespace ferry
