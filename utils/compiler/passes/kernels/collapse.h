// Collapsed loops get their indices by dividing one number by the inner loops' counts. A strided
// loop keeps them as the digits of that number instead, and adds the stride's digits with carries.
#pragma once

#include "utils/compiler/passes/kernels/strided_loop.h"

namespace ferry::passes {

class Collapse {
public:
  /// Up to this, a multiplication by a float's reciprocal divides exactly.
  static constexpr uint64_t LongestStride = 1 << 21;

  /// Finds the divisions of the index of \p Nest, which has \p Count iterations.
  Collapse(const CountedLoop &Nest, llvm::Value *Count, llvm::FunctionAnalysisManager &Analyses);
  explicit operator bool() const { return !Digits.empty(); }

  /// Replaces the divisions. Gives whether another iteration follows, if the digits tell.
  llvm::Value *rewrite(llvm::Value *First, llvm::Value *Stride) const;

private:
  struct Digit {
    /// Null for the top digit, if the count does not show it.
    llvm::Value *Radix;
    /// 32 bits where the radix is known to fit.
    llvm::Type *Integer;
    /// What the digit stands for, if the loop uses it.
    llvm::Instruction *Use;
  };

  const CountedLoop &Nest;
  /// Innermost first.
  llvm::SmallVector<Digit> Digits;
};

} // namespace ferry::passes
