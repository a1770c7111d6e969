// What an image may expect of its host, and Ferry does not provide.
#pragma once

#include "support/elf_file.h"

#include <ferry/error.h>

namespace ferry {

/// Fails, by name, if the code would wait for a service or use a symbol that is not there.
Error checkNeeds(const ElfFile &Image);

} // namespace ferry
