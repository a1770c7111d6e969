// How a loop with a reduction is dealt to the teams.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace ferry::passes {

/// By default clang deals a combined loop to the teams an iteration per thread at a time, and a
/// team reduces after each such chunk. This gives each team one block, so that it reduces once.
bool reduceOncePerTeam(llvm::Function &F);

} // namespace ferry::passes
