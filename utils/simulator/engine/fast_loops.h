#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace ferry::sim {

/// In the lowered function's innermost loops that only compute and access memory, does inline what
/// access() and closeLoop() would, for as long as the turn cannot end. Says whether it found one.
bool speedUpLoops(llvm::Function &F);

} // namespace ferry::sim
