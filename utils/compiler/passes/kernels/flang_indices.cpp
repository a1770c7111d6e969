#include "utils/compiler/passes/kernels/flang_indices.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace ferry::passes {
namespace {

using namespace PatternMatch;

/// Narrower variables may have more iterations than their kind can count.
constexpr unsigned ExactBits = 32;

/// Says whether \p Variable is one that the flang plugin widened; see fortran/loops.h.
bool narrow(BinaryOperator &Scaled, BinaryOperator &Variable) {
  auto *Own = Variable.hasOneUse() ? dyn_cast<TruncInst>(Variable.user_back()) : nullptr;
  if (!Own || !Own->hasNoSignedWrap() || !Own->getType()->isIntegerTy(ExactBits))
    return false;
  IRBuilder<> Builder(Own);
  const auto Cut = [&](Value *Wide) { return Builder.CreateTrunc(Wide, Own->getType()); };
  Value *Number = Cut(Scaled.getOperand(0));
  Builder.CreateAssumption(Builder.CreateIsNotNeg(Number));
  Value *Offset = Builder.CreateMul(Number, Cut(Scaled.getOperand(1)));
  Own->replaceAllUsesWith(Builder.CreateNSWAdd(Offset, Cut(Variable.getOperand(1))));
  return true;
}

/// Says whether it narrowed a variable.
bool markVariables(Value &Number) {
  bool Narrowed = false;
  for (User *Each : to_vector(Number.users())) {
    auto *Step = dyn_cast<BinaryOperator>(Each);
    if (Step && Step->isIntDivRem()) {
      Narrowed |= markVariables(*Step);
    } else if (Step && Step->getOpcode() == Instruction::Mul && Step->hasOneUse() &&
               match(Step->user_back(), m_Add(m_Specific(Step), m_Value()))) {
      auto &Variable = *cast<BinaryOperator>(Step->user_back());
      Variable.setHasNoSignedWrap(Variable.getType()->getIntegerBitWidth() >= ExactBits);
      Narrowed |= narrow(*Step, Variable);
    }
  }
  return Narrowed;
}

/// The count of one loop is computed from bounds that were widened, and never needs the width.
Value *recomputeNarrow(IRBuilder<> &Builder, Value *Wide) {
  if (!isa<SelectInst, ICmpInst, BinaryOperator>(Wide))
    return Wide->getType()->isIntegerTy(1)
               ? Wide
               : Builder.CreateTrunc(Wide, Builder.getIntNTy(ExactBits));
  Instruction *Copy = cast<Instruction>(Wide)->clone();
  for (Use &Operand : Copy->operands())
    Operand = recomputeNarrow(Builder, Operand);
  if (!Copy->getType()->isIntegerTy(1))
    Copy->mutateType(Builder.getIntNTy(ExactBits));
  Copy->dropPoisonGeneratingFlags();
  return Builder.Insert(Copy);
}

void narrowFactors(Value &Trips) {
  if (Value *Outer = nullptr, *Inner = nullptr;
      match(&Trips, m_NUWMul(m_Value(Outer), m_Value(Inner)))) {
    narrowFactors(*Outer);
    narrowFactors(*Inner);
  } else if (auto *Count = dyn_cast<SelectInst>(&Trips)) {
    IRBuilder<> Builder(Count->getNextNode());
    Count->replaceAllUsesWith(
        Builder.CreateZExt(recomputeNarrow(Builder, Count), Count->getType()));
  }
}

} // namespace

void markIndicesExact(Value &Number, Value &Trips) {
  if (markVariables(Number))
    narrowFactors(Trips);
}

} // namespace ferry::passes
