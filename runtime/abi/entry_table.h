// A binary's list of its kernels, variables and requirements.
#pragma once

#include "runtime/abi/host_abi.h"
#include "runtime/launch/library.h"

namespace ferry::abi {

/// Fills in what the table says, and the compiler. The library has its File and its Images already.
Error readEntryTable(const BinaryDescriptor &Binary, Library &Into);

} // namespace ferry::abi
