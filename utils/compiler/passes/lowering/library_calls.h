// Fits GPU code to the device's C library.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// NVIDIA's driver owns the names `malloc` and `free`, and its blocks have no size for `realloc`.
/// This gives the program's uses, and its own definitions, the names of the device runtime's.
bool renameHeapFunctions(llvm::Module &M);

/// Leads the math that missed the vendor's library to the stand-ins of include/math.h.
bool useMathStandIns(llvm::Module &M);

/// Stops a link whose math lacks ROCm's device libraries. The linker would name a symbol that the
/// user never wrote, and no remedy.
bool requireRocmLibraries(llvm::Module &M);

/// The host's C library defines `vprintf` inline by `vfprintf`, which on a GPU calls `vprintf`.
bool dropInlineVprintf(llvm::Module &M);

} // namespace ferry::passes
