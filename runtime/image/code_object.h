// The target of an AMD code object, from its ELF header alone.
#pragma once

#include "support/elf_file.h"

#include <string>

namespace ferry {

/// As --offload-arch spells it: "gfx90a", or "gfx90a:sramecc+:xnack-" where features are fixed.
std::string codeObjectTarget(const ElfFile &CodeObject);

} // namespace ferry
