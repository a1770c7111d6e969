// The parts of the compiler plugin that fit GPU code to the device's C library.
#pragma once

namespace llvm {
class PassBuilder;
}

namespace ferry::wrapper {

/// For compilations. They add locks, so they go before the lock-step passes.
void registerLibraryPasses(llvm::PassBuilder &Builder);

} // namespace ferry::wrapper
