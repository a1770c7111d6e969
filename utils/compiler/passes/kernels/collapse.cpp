#include "utils/compiler/passes/kernels/collapse.h"

#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace ferry::passes {
namespace {

using namespace PatternMatch;

/// The division or remainder of \p Dividend by something that is known before the loop.
Instruction *divisionOf(Value *Dividend, unsigned Opcode, const Loop &Blocks,
                        const Value *By = nullptr) {
  for (User *Each : Dividend->users()) {
    auto *Division = dyn_cast<BinaryOperator>(Each);
    bool Moved = false;
    if (Division && Division->getOpcode() == Opcode && Division->getOperand(0) == Dividend &&
        Blocks.contains(Division) && (!By || Division->getOperand(1) == By) &&
        Blocks.makeLoopInvariant(Division->getOperand(1), Moved))
      return Division;
  }
  return nullptr;
}

/// A count is computed before the test that its loop runs, so this applies the test to its
/// operands.
ConstantRange rangeOf(Value *V, Instruction *At, LazyValueInfo &Ranges) {
  ConstantRange Own = Ranges.getConstantRange(V, At, /*UndefAllowed=*/false);
  if (auto *Cast = dyn_cast<CastInst>(V); Cast && Cast->isIntegerCast())
    return Own.intersectWith(
        rangeOf(Cast->getOperand(0), At, Ranges).castOp(Cast->getOpcode(), Own.getBitWidth()));
  const APInt *Right = nullptr;
  if (auto *Sum = dyn_cast<BinaryOperator>(V); Sum && match(Sum->getOperand(1), m_APInt(Right)))
    return Own.intersectWith(
        rangeOf(Sum->getOperand(0), At, Ranges).binaryOp(Sum->getOpcode(), *Right));
  return Own;
}

/// Takes the lowest digit off \p Number, which is 32 bits wide and at most LongestStride.
Value *splitOff(IRBuilder<> &Builder, Value *&Number, Value *Radix) {
  Type *Narrow = Number->getType(), *Float = Builder.getFloatTy();
  Value *Divisor = Radix;
  if (Radix->getType() != Narrow)
    Divisor = Builder.CreateTrunc(
        Builder.CreateBinaryIntrinsic(Intrinsic::umin, Radix,
                                      ConstantInt::get(Radix->getType(), UINT32_MAX)),
        Narrow);
  Value *Quotient = nullptr;
  if (isa<Constant>(Divisor)) {
    Quotient = Builder.CreateUDiv(Number, Divisor);
  } else {
    CallInst *Reciprocal =
        Draft::call(Builder, "__ferry_reciprocal", Float, Builder.CreateUIToFP(Divisor, Float));
    // The half keeps the product clear of a whole number by more than its error.
    Value *Product = Builder.CreateFMul(
        Builder.CreateFAdd(Builder.CreateUIToFP(Number, Float), ConstantFP::get(Float, 0.5)),
        Reciprocal);
    Quotient = Builder.CreateFPToUI(Product, Narrow);
  }
  Value *Remainder = Builder.CreateSub(Number, Builder.CreateMul(Quotient, Divisor));
  Number = Quotient;
  return Builder.CreateZExt(Remainder, Radix->getType());
}

} // namespace

Collapse::Collapse(const CountedLoop &Nest, Value *Count, FunctionAnalysisManager &Analyses)
    : Nest(Nest) {
  Instruction *Before = Nest.before()->getTerminator();
  LazyValueInfo &Ranges = Analyses.getResult<LazyValueAnalysis>(*Before->getFunction());
  const auto TypeFor = [&](Value *Radix) {
    const bool IsNarrow = Radix && rangeOf(Radix, Before, Ranges).getActiveBits() <= 32;
    return IsNarrow ? Type::getInt32Ty(Radix->getContext()) : Nest.Index->getType();
  };

  Instruction *Rest = Nest.Index;
  bool IsCheap = Rest->getType()->isIntegerTy(32);
  while (Instruction *Quotient = divisionOf(Rest, Instruction::UDiv, *Nest.Blocks)) {
    Value *Radix = Quotient->getOperand(1), *Outer = nullptr;
    Digits.push_back(
        {Radix, TypeFor(Radix), divisionOf(Rest, Instruction::URem, *Nest.Blocks, Radix)});
    IsCheap &= isa<Constant>(Radix);
    const bool IsFactor = Count && match(Count, m_c_Mul(m_Value(Outer), m_Specific(Radix))) &&
                          (match(Count, m_NUWMul(m_Value(), m_Value())) ||
                           (match(Count, m_NSWMul(m_Value(), m_Value())) &&
                            rangeOf(Radix, Before, Ranges).isAllNonNegative()));
    Count = IsFactor ? Outer : nullptr;
    Rest = Quotient;
  }
  if (IsCheap || Digits.empty())
    Digits.clear();
  else
    Digits.push_back({Count, TypeFor(Count), Rest});
}

Value *Collapse::rewrite(Value *First, Value *Stride) const {
  IRBuilder<> Before(Nest.before()->getTerminator()), Latch(Nest.latch()->getTerminator());
  IRBuilder<> Header(Nest.Index->getParent(), Nest.Index->getParent()->getFirstInsertionPt());
  First = Before.CreateTrunc(First, Before.getInt32Ty());
  Stride = Before.CreateTrunc(Stride, Before.getInt32Ty());
  Value *Carry = Before.getFalse(), *HasNext = nullptr;
  for (const Digit &Each : Digits) {
    const bool IsTop = &Each == &Digits.back();
    Value *Radix = Each.Radix ? Before.CreateTrunc(Each.Radix, Each.Integer) : nullptr;
    Value *Start = IsTop ? Before.CreateZExt(First, Each.Integer) : splitOff(Before, First, Radix);
    Value *Step = IsTop ? Before.CreateZExt(Stride, Each.Integer) : splitOff(Before, Stride, Radix);
    PHINode *Now = IRBuilder<>(Nest.Index).CreatePHI(Each.Integer, 2);
    Value *Carried = Latch.CreateAdd(Now, Latch.CreateZExt(Carry, Each.Integer));
    // Comparing before adding the step cannot overflow.
    Value *Next = nullptr;
    if (IsTop) {
      Next = Latch.CreateAdd(Carried, Step);
      if (Radix)
        HasNext = Latch.CreateICmpULT(
            Carried, Before.CreateBinaryIntrinsic(Intrinsic::usub_sat, Radix, Step));
    } else {
      Value *Room = Before.CreateSub(Radix, Step);
      Carry = Latch.CreateICmpUGE(Carried, Room);
      Next =
          Latch.CreateAdd(Latch.CreateSub(Carried, Room),
                          Latch.CreateSelect(Carry, Constant::getNullValue(Each.Integer), Radix));
    }
    Now->addIncoming(Start, Nest.before());
    Now->addIncoming(Next, Nest.latch());
    if (Each.Use)
      Each.Use->replaceAllUsesWith(Header.CreateZExt(Now, Each.Use->getType()));
  }
  return HasNext;
}

} // namespace ferry::passes
