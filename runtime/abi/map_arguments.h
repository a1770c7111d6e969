// From clang's arrays to a construct's items.
#pragma once

#include "runtime/abi/host_abi.h"
#include "runtime/mapping/construct.h"

namespace ferry::abi {

/// Runs user-defined mappers and unrolls strided sections, so that \p Into sees plain ranges.
void addItems(const MapArguments &Maps, uint32_t Count, Construct &Into);

} // namespace ferry::abi
