// The strided sections of binaries that plain clang has built.
#pragma once

#include "runtime/abi/host_abi.h"
#include "runtime/abi/section_lists.h"

#include <ferry/error.h>

namespace ferry::abi {

/// Reads the descriptor of item number \p Index of \p Count. Fails if it fits several sections.
Expected<Section> readDescriptor(const MapArguments &Maps, uint32_t Count, uint32_t Index);

/// For an update that has Names, which only -g gives. Nothing else shows such a loss.
Error refuseLostSteps(const MapArguments &Maps, uint32_t Count);

} // namespace ferry::abi
