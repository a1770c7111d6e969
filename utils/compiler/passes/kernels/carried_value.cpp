#include "utils/compiler/passes/kernels/carried_value.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace ferry::passes {
namespace {

/// The values that the variable takes during an iteration.
using Chain = SetVector<Value *>;

bool isMinimumOrMaximum(Intrinsic::ID Id) {
  constexpr Intrinsic::ID All[] = {
      Intrinsic::smin,        Intrinsic::smax,       Intrinsic::umin,        Intrinsic::umax,
      Intrinsic::minnum,      Intrinsic::maxnum,     Intrinsic::minimum,     Intrinsic::maximum,
      Intrinsic::minimumnum,  Intrinsic::maximumnum, Intrinsic::nvvm_fmin_f, Intrinsic::nvvm_fmax_f,
      Intrinsic::nvvm_fmin_d, Intrinsic::nvvm_fmax_d};
  return is_contained(All, Id);
}

struct Choice {
  Instruction *Result = nullptr;
  Value *IfTrue = nullptr, *IfFalse = nullptr;
};

/// The select that \p Test decides, or the phi after a branch that does nothing else.
Choice choiceBy(CmpInst &Test) {
  if (!Test.hasOneUse())
    return {};
  if (auto *Select = dyn_cast<SelectInst>(Test.user_back()))
    return {Select, Select->getTrueValue(), Select->getFalseValue()};
  for (User *Each : Test.getOperand(0)->users()) {
    auto *Phi = dyn_cast<PHINode>(Each);
    BasicBlock *IfTrue = nullptr, *IfFalse = nullptr;
    if (!Phi || GetIfCondition(Phi->getParent(), IfTrue, IfFalse) != Test.user_back() ||
        !hasSingleElement(Phi->getParent()->phis()))
      continue;
    const auto IsIdle = [&](const BasicBlock *Side) {
      return Side == cast<Instruction>(Test.user_back())->getParent() ||
             none_of(*Side, [](const Instruction &I) { return I.mayHaveSideEffects(); });
    };
    if (IsIdle(IfTrue) && IsIdle(IfFalse))
      return {Phi, Phi->getIncomingValueForBlock(IfTrue), Phi->getIncomingValueForBlock(IfFalse)};
  }
  return {};
}

/// How \p Step folds another value into the chain. It gives no opcode if \p Step is something else.
CarriedValue operationOf(Instruction &Step, const Chain &Values, PHINode *Phi) {
  const auto InChain = [&](Value *Each) { return Values.contains(Each); };
  if (count_if(Step.operands(), InChain) != 1)
    return {Phi};
  const bool IsLeft = InChain(Step.getOperand(0));
  if (auto *Test = dyn_cast<CmpInst>(&Step)) {
    const Choice Made = choiceBy(*Test);
    const bool ChoosesOperand = Made.Result && Made.IfTrue != Made.IfFalse &&
                                is_contained(Test->operands(), Made.IfTrue) &&
                                is_contained(Test->operands(), Made.IfFalse);
    if (!ChoosesOperand || !Test->isRelational())
      return {Phi};
    return {Phi, Instruction::Select, nullptr,
            IsLeft ? Test->getPredicate() : Test->getSwappedPredicate(), InChain(Made.IfTrue)};
  }
  if (auto *Call = dyn_cast<IntrinsicInst>(&Step)) {
    const Intrinsic::ID Id = Call->getIntrinsicID();
    if ((Id == Intrinsic::fmuladd || Id == Intrinsic::fma) && InChain(Call->getArgOperand(2)))
      return {Phi, Instruction::FAdd};
    return isMinimumOrMaximum(Id) ? CarriedValue{Phi, Instruction::Call, Call->getCalledFunction()}
                                  : CarriedValue{Phi};
  }
  if (IsLeft && Step.getOpcode() == Instruction::Sub)
    return {Phi, Instruction::Add};
  if (IsLeft && Step.getOpcode() == Instruction::FSub)
    return {Phi, Instruction::FAdd};
  return {Phi, Instruction::isCommutative(Step.getOpcode()) ? Step.getOpcode() : 0};
}

} // namespace

std::optional<CarriedValue> CarriedValue::of(PHINode &Phi, const Loop &Blocks) {
  Chain Values;
  SmallPtrSet<Value *, 4> Choices;
  Values.insert(&Phi);
  for (size_t Next = 0; Next < Values.size(); ++Next)
    for (User *Each : Values[Next]->users()) {
      auto *Step = cast<Instruction>(Each);
      if (!Blocks.contains(Step))
        continue;
      Values.insert(Step);
      if (auto *Test = dyn_cast<CmpInst>(Step))
        Choices.insert(choiceBy(*Test).Result);
    }
  Value *Final = Phi.getIncomingValueForBlock(Blocks.getLoopLatch());
  if (Values.size() == 1 && Final != &Phi)
    return CarriedValue{&Phi};

  std::optional<CarriedValue> Found;
  const auto InChain = [&](Value *Each) { return Values.contains(Each); };
  for (Value *Each : drop_begin(Values)) {
    auto &Step = *cast<Instruction>(Each);
    const bool Merges =
        isa<PHINode>(Step)
            ? Step.getParent() != Blocks.getHeader() && all_of(Step.operands(), InChain)
            : isa<SelectInst>(Step) && !InChain(Step.getOperand(0)) &&
                  all_of(drop_begin(Step.operands()), InChain);
    if (Merges || Choices.contains(Each) ||
        (isa<BranchInst>(Step) && isa<CmpInst>(Step.getOperand(0))))
      continue;
    const CarriedValue Operation = operationOf(Step, Values, &Phi);
    if (!Operation.isReduced() || (Found && Found != Operation))
      return std::nullopt;
    Found = Operation;
  }
  return InChain(Final) && !Phi.getType()->isAggregateType() ? Found : std::nullopt;
}

Constant *CarriedValue::identity() const {
  return Instruction::isBinaryOp(Opcode) ? ConstantExpr::getBinOpIdentity(Opcode, Phi->getType())
                                         : nullptr;
}

Value *CarriedValue::combine(IRBuilder<> &Builder, Value *Left, Value *Right) const {
  if (Callee)
    return Builder.CreateCall(Callee, {Left, Right});
  if (Opcode != Instruction::Select)
    return Builder.CreateBinOp(Instruction::BinaryOps(Opcode), Left, Right);
  return Builder.CreateSelect(Builder.CreateCmp(Predicate, Left, Right), KeepsLeftIf ? Left : Right,
                              KeepsLeftIf ? Right : Left);
}

} // namespace ferry::passes
