// The constructors and destructors of a GPU image's variables. A host image's are the loader's job.
#pragma once

#include "support/elf_file.h"

#include <ferry/plugin.h>

namespace ferry {

enum class Structors { Constructors, Destructors };

/// Runs them, if the image has any, on a stream of their own, and waits.
Error runStructors(Structors Which, plugin::Device &Gpu, plugin::Module &Loaded,
                   const ElfFile &Elf);

} // namespace ferry
