// Reductions whose variables cannot go through shuffles and records.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// Clang reduces only the first element of an array whose length is not a constant, with a combiner
/// that reads that length from another function. It also makes bitwise copies of objects that own
/// memory. This hands the reductions of such variables to runtime/gpu/openmp/reduction_in_turn.cpp,
/// and has the runtime find room for the arrays.
bool reduceInTurn(llvm::Module &M);

} // namespace ferry::passes
