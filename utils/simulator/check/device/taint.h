// Builds the code that follows suspect bits through a function's values; see suspects.h.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace ferry::sim::check {

/// What is suspect about one value.
struct Taint {
  /// Integers in the shape of the value, with a set bit for each suspect one.
  llvm::Value *Bits;
  /// It means something only where Bits is not zero.
  llvm::Value *Origin;

  bool isClean() const {
    const auto *Known = llvm::dyn_cast<llvm::Constant>(Bits);
    return Known && Known->isNullValue();
  }
};

class Taints {
public:
  Taints(llvm::IRBuilder<> &B, const llvm::DataLayout &Layout) : B(B), Layout(Layout) {}

  llvm::Type *bitsType(llvm::Type *Of) const;
  /// A value that has not been given one is clean.
  Taint of(llvm::Value *V) const;
  void set(llvm::Value *V, Taint T) { Known[V] = T; }

  /// The origin if any bit is suspect, else 0.
  llvm::Value *originIfAny(const Taint &T);
  /// For an instruction whose result depends only on its operands.
  Taint propagate(llvm::Instruction &I);

private:
  Taint clean(llvm::Type *Of) const;
  llvm::Value *anySet(llvm::Value *Bits);
  llvm::Value *spread(llvm::Value *Flag, llvm::Type *BitsType);
  llvm::Value *either(llvm::Value *X, llvm::Value *Y);
  llvm::Value *latestOrigin(llvm::Instruction &I);
  llvm::Value *plainValue(llvm::Value *V);

  llvm::Value *movedBits(llvm::Instruction &I);
  llvm::Value *logicBits(llvm::Instruction &I);
  llvm::Value *computedBits(llvm::Instruction &I);
  Taint select(llvm::SelectInst &I);

  llvm::IRBuilder<> &B;
  const llvm::DataLayout &Layout;
  llvm::DenseMap<llvm::Value *, Taint> Known;
};

} // namespace ferry::sim::check
