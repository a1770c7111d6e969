// Flang computes a loop's variable as `number * step + start`, and does not say that this cannot
// overflow. So every subscript that follows from it would be computed afresh.
#pragma once

namespace llvm {
class Value;
} // namespace llvm

namespace ferry::passes {

/// \p Number is the parameter of a loop's body, and \p Trips its count. Collapsed loops count in 64
/// bits together, but each goes back to the width of its variable.
void markIndicesExact(llvm::Value &Number, llvm::Value &Trips);

} // namespace ferry::passes
