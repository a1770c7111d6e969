// The parts of the compiler plugin that only AMD code needs.
#pragma once

namespace llvm {
class PassBuilder;
}

namespace ferry::wrapper {

/// For compilations: makes locks work among the lanes of one wavefront.
void registerLockStepPasses(llvm::PassBuilder &Builder);

/// For links. An unoptimized link has no standard pipeline, and names them: `ferry-amdgcn-first`
/// and `ferry-amdgcn-last`.
void registerAmdgcnLinkPasses(llvm::PassBuilder &Builder);

} // namespace ferry::wrapper
