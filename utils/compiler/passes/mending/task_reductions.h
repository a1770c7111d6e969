// Task reductions of arrays whose length is not a constant.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace ferry::passes {

/// Clang passes such a length to the reduction's callbacks in thread-local storage, which a GPU
/// lacks. A task there updates the original array, and no callback runs. So this drops the length.
bool dropTaskReductionLengths(llvm::Function &F);

} // namespace ferry::passes
