// Tells an image where the host has the virtual tables and indirect functions that it has too.
#pragma once

#include "runtime/launch/symbol.h"

#include <ferry/compiler_abi.h>
#include <ferry/plugin.h>

namespace ferry {

class Stream;

/// By rising host address.
Expected<std::vector<abi::Twin>> findTwins(Stream &On, plugin::Module &Loaded,
                                           SharedSymbols Shared);

/// LLVM's device runtime looks up only whole addresses, so it has a pair for each word of a table.
struct AddressPair {
  uint64_t Host, Device;
};
std::vector<AddressPair> asAddressPairs(std::span<const abi::Twin> Twins);

} // namespace ferry
