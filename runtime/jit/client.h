// Turns IR into an image that a device can load. A cache hit loads no compiler.
// Threads: any. Only those that need the same code wait for one another.
#pragma once

#include "runtime/cache/cache.h"

#include <ferry/plugin.h>

namespace ferry::jit {

/// \p Target is open. The failure is ErrorKind::WrongImage if other IR might do.
Expected<cache::Product> compileFor(plugin::Device &Target, const plugin::Image &Source,
                                    const JitSettings &Chosen);

/// Everything that the result of compileFor depends on, as one line.
std::string keyOf(const plugin::DeviceInfo &Target, const plugin::Image &Source,
                  const JitSettings &Chosen);

/// This loads the compiler.
Expected<std::vector<std::string>> kernelsIn(ByteSpan Ir, const JitSettings &Chosen);

} // namespace ferry::jit
