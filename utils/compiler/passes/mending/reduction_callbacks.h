// The callbacks of reductions whose variables are not plain numbers.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace ferry::passes {

/// Clang's callbacks take every struct and array to be aligned to 8 bytes and no more, lose the
/// last bytes of one whose size is not a multiple of 4, and keep an operator's temporaries on
/// another function's stack. They may also lay a team's record out in more bytes than the host
/// provides. This mends the callbacks of the reductions in \p F.
bool mendReductionCallbacks(llvm::Function &F);

} // namespace ferry::passes
