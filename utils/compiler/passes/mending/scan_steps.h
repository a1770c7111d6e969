// The `scan` directive.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace ferry::passes {

/// For `scan`, clang computes ceil(log2(iterations)) in double precision, for which neither back
/// end has code. This counts bits instead.
bool countScanStepsInIntegers(llvm::Function &F);

} // namespace ferry::passes
