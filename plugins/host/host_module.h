// An image for the host's processor, loaded as a shared object of its own.
#pragma once

#include <ferry/plugin.h>

namespace ferry::plugin::host {

Expected<std::unique_ptr<Module>> loadModule(const Image &Code);

/// Runs a kernel of a module from loadModule on the calling thread. False if the image finds that
/// thread unfit, and has run nothing.
Expected<bool> callKernel(Kernel &Code, std::span<void *const> Parameters, bool ThreadMayBeEnding);

} // namespace ferry::plugin::host
