// Inputs/kernels.c, built for each architecture and carried inside the test programs.
#pragma once

#include "support/elf_file.h"

#include <vector>

namespace ferry::test {

std::vector<ByteSpan> conformanceImages();

} // namespace ferry::test
