// What a loop carries from one iteration to the next, besides its index.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>

namespace ferry::passes {

/// A variable of a `reduction` or `lastprivate` clause, which is a phi in the loop's header.
struct CarriedValue {
  /// Nothing if the iterations depend on one another through \p Phi.
  static std::optional<CarriedValue> of(llvm::PHINode &Phi, const llvm::Loop &Blocks);

  bool isReduced() const { return Opcode != 0; }
  /// Null for a minimum or a maximum, with which every lane may start at the initial value.
  llvm::Constant *identity() const;
  llvm::Value *combine(llvm::IRBuilder<> &Builder, llvm::Value *Left, llvm::Value *Right) const;

  bool operator==(const CarriedValue &) const = default;

  llvm::PHINode *Phi;
  /// A binary operator, Call, or Select. Zero if only the last iteration's value counts.
  unsigned Opcode = 0;
  /// Of a Call.
  llvm::Function *Callee = nullptr;
  /// Of a Select: it keeps its left operand if `left predicate right` is KeepsLeftIf.
  llvm::CmpInst::Predicate Predicate = llvm::CmpInst::BAD_ICMP_PREDICATE;
  bool KeepsLeftIf = false;
};

} // namespace ferry::passes
