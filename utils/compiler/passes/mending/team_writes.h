// Block copies and fills in a kernel's sequential code.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// When the optimizer converts a kernel to SPMD mode, it confines the stores outside parallel
/// regions to thread 0, but lets every thread repeat a memcpy or a memset. This confines those too.
bool confineTeamWrites(llvm::Module &M);

} // namespace ferry::passes
