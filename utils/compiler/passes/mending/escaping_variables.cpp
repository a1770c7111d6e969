#include "utils/compiler/passes/mending/escaping_variables.h"

#include "utils/compiler/passes/calls.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace ferry::passes {
namespace {

constexpr unsigned Wrapper = 6, Captures = 7;

void share(AllocaInst &Variable) {
  Function &F = *Variable.getFunction();
  IRBuilder<> Builder(&F.getEntryBlock(), F.getEntryBlock().getFirstInsertionPt());
  // The runtime aligns to 16 bytes.
  const uint64_t Slack = Variable.getAlign() > 16 ? Variable.getAlign().value() - 16 : 0;
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only those of a fixed size come here.
  Value *Bytes = Builder.getInt64(*Variable.getAllocationSize(F.getDataLayout()) + Slack);
  Value *Block = callRuntime(Builder, "__kmpc_alloc_shared", Builder.getPtrTy(), Bytes);
  Value *Start = Block;
  if (Slack != 0) {
    Value *Negated = Builder.CreateNeg(Builder.CreatePtrToInt(Block, Builder.getInt64Ty()));
    Start = Builder.CreatePtrAdd(Block, Builder.CreateAnd(Negated, Slack + 15));
  }
  // On AMD, clang uses a stack variable only through its generic address.
  for (User *U : make_early_inc_range(Variable.users())) {
    if (isa<AddrSpaceCastInst>(U))
      U->replaceAllUsesWith(Start);
    if (isa<AddrSpaceCastInst, LifetimeIntrinsic>(U))
      cast<Instruction>(U)->eraseFromParent();
  }
  if (Variable.getType() == Start->getType())
    Variable.replaceAllUsesWith(Start);
  for (BasicBlock &Exit : F) {
    if (!isa<ReturnInst>(Exit.getTerminator()))
      continue;
    Builder.SetInsertPoint(Exit.getTerminator());
    callRuntime(Builder, "__kmpc_free_shared", Builder.getVoidTy(), {Block, Bytes});
  }
}

} // namespace

bool shareEscapingVariables(Function &F) {
  SmallSetVector<AllocaInst *, 4> Variables;
  const auto Add = [&](Value *Address) {
    if (auto *Variable = dyn_cast<AllocaInst>(getUnderlyingObject(Address));
        Variable && Variable->isStaticAlloca())
      Variables.insert(Variable);
  };
  const auto AddListed = [&](Value *List) {
    for (Instruction &I : instructions(F))
      if (auto *Store = dyn_cast<StoreInst>(&I);
          Store && getUnderlyingObject(Store->getPointerOperand()) == getUnderlyingObject(List))
        Add(Store->getValueOperand());
  };
  for (const CallInst *Call : callsIn(F, "__kmpc_copyprivate")) {
    // Flang passes a single variable in place of a list, with a size of 0.
    if (PatternMatch::match(Call->getArgOperand(2), PatternMatch::m_Zero()))
      Add(Call->getArgOperand(3));
    else
      AddListed(Call->getArgOperand(3));
  }
  if (!callsIn(F, "__kmpc_nvptx_teams_reduce").empty())
    for (const CallInst *Call : callsIn(F, "__kmpc_parallel_60"))
      if (!isa<ConstantPointerNull>(Call->getArgOperand(Wrapper)))
        AddListed(Call->getArgOperand(Captures));
  for (AllocaInst *Variable : Variables)
    share(*Variable);
  return !Variables.empty();
}

} // namespace ferry::passes
