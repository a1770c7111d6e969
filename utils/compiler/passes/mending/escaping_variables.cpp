#include "utils/compiler/passes/mending/escaping_variables.h"

#include "utils/compiler/passes/common/calls.h"
#include "utils/compiler/passes/common/notes.h"
#include "utils/compiler/passes/mending/variable_notes.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace ferry::passes {
namespace {

constexpr unsigned Wrapper = 6, Captures = 7;

/// In a kernel, only the main thread has the runtime, between its start and its end.
struct Lifetime {
  explicit Lifetime(Function &F) : Start(&F.getEntryBlock()) {
    if (const auto Inits = callsIn(F, "__kmpc_target_init"); !Inits.empty()) {
      Start = Inits.front()->getParent()->getTerminator()->getSuccessor(0);
      append_range(Ends, callsIn(F, "__kmpc_target_deinit"));
      return;
    }
    for (BasicBlock &Exit : F)
      if (isa<ReturnInst>(Exit.getTerminator()))
        Ends.push_back(Exit.getTerminator());
  }

  BasicBlock *Start;
  SmallVector<Instruction *> Ends;
};

/// Where the innermost scope around \p Array gives back its stack. Empty if there is none.
SmallVector<Instruction *> endsOfScope(AllocaInst &Array) {
  Function &F = *Array.getFunction();
  const DominatorTree Tree(F);
  const Instruction *Innermost = nullptr;
  SmallVector<Instruction *> Ends;
  for (CallInst *Save : callsIn(F, "llvm.stacksave")) {
    const auto *Kept = Save->hasOneUse() ? dyn_cast<StoreInst>(Save->user_back()) : nullptr;
    if (!Kept || !Tree.dominates(Save, &Array) || (Innermost && !Tree.dominates(Innermost, Save)))
      continue;
    const auto Restores =
        filter_to_vector(callsIn(F, "llvm.stackrestore"), [&](const CallInst *Each) {
          return getLoadStorePointerOperand(Each->getArgOperand(0)) == Kept->getPointerOperand() &&
                 Tree.dominates(&Array, Each);
        });
    if (!Restores.empty()) {
      Innermost = Save;
      Ends.assign(Restores.begin(), Restores.end());
    }
  }
  return Ends;
}

/// Where \p Variable can be freed.
SmallVector<Instruction *> endsOf(AllocaInst &Variable) {
  const Lifetime Span(*Variable.getFunction());
  return Variable.isStaticAlloca() || Variable.getParent() == Span.Start ? Span.Ends
                                                                         : endsOfScope(Variable);
}

/// Also sees through a reference, which is a local variable that is stored to once.
Value *objectBehind(Value *Address) {
  Value *Object = getUnderlyingObject(Address);
  auto *Read = dyn_cast<LoadInst>(Object);
  if (!Read || !isa<AllocaInst>(Read->getPointerOperand()->stripPointerCasts()))
    return Object;
  Value *Slot = Read->getPointerOperand();
  StoreInst *Only = count_if(Slot->users(), IsaPred<StoreInst>) == 1
                        ? cast<StoreInst>(*find_if(Slot->users(), IsaPred<StoreInst>))
                        : nullptr;
  return Only && Only->getPointerOperand() == Slot ? getUnderlyingObject(Only->getValueOperand())
                                                   : Object;
}

} // namespace

void shareVariable(AllocaInst &Variable) {
  Function &F = *Variable.getFunction();
  const Lifetime Span(F);
  IRBuilder<> Builder(Span.Start, Span.Start->getFirstInsertionPt());
  if (!Variable.isStaticAlloca())
    Builder.SetInsertPoint(&Variable);
  Value *Bytes = Builder.CreateAdd(
      Builder.CreateMul(
          Builder.CreateZExt(Variable.getArraySize(), Builder.getInt64Ty()),
          Builder.getInt64(F.getDataLayout().getTypeAllocSize(Variable.getAllocatedType()))),
      Builder.getInt64(slackFor(Variable.getAlign())));
  CallInst *Block = callRuntime(Builder, "__kmpc_alloc_shared", Builder.getPtrTy(), Bytes);
  Block->addRetAttr(Attribute::getWithAlignment(F.getContext(), RuntimeAlignment));
  Value *Start = alignUp(Builder, Block, Variable.getAlign());
  // On AMD, clang uses a stack variable only through its generic address.
  for (User *U : make_early_inc_range(Variable.users())) {
    if (isa<AddrSpaceCastInst>(U))
      U->replaceAllUsesWith(Start);
    if (isa<AddrSpaceCastInst, LifetimeIntrinsic>(U))
      cast<Instruction>(U)->eraseFromParent();
  }
  if (Variable.getType() == Start->getType())
    Variable.replaceAllUsesWith(Start);
  for (Instruction *End : endsOf(Variable)) {
    Builder.SetInsertPoint(End);
    callRuntime(Builder, "__kmpc_free_shared", Builder.getVoidTy(), {Block, Bytes});
  }
}

bool shareEscapingVariables(Function &F) {
  SmallSetVector<AllocaInst *, 4> Variables;
  const auto Add = [&](Value *Address) {
    if (auto *Variable = dyn_cast<AllocaInst>(objectBehind(Address));
        Variable && (Variable->isStaticAlloca() || !endsOf(*Variable).empty()))
      Variables.insert(Variable);
  };
  const auto AddListed = [&](Value *List) {
    for (Instruction &I : instructions(F))
      if (auto *Store = dyn_cast<StoreInst>(&I);
          Store && getUnderlyingObject(Store->getPointerOperand()) == getUnderlyingObject(List))
        Add(Store->getValueOperand());
  };
  for (const NotedVariable &Each : takeVariableNotes(F, notes::Shared))
    Add(Each.Address);
  for (const CallInst *Call : callsIn(F, "__kmpc_copyprivate")) {
    // Flang passes a single variable in place of a list, with a size of 0.
    if (PatternMatch::match(Call->getArgOperand(2), PatternMatch::m_Zero()))
      Add(Call->getArgOperand(3));
    else
      AddListed(Call->getArgOperand(3));
  }
  // Flang's regions have been seen to already.
  if (!F.getParent()->getNamedMetadata(notes::FromFlang) ||
      !callsIn(F, "__kmpc_nvptx_teams_reduce").empty())
    for (const CallInst *Call : callsIn(F, "__kmpc_parallel_60"))
      if (!isa<ConstantPointerNull>(Call->getArgOperand(Wrapper)))
        AddListed(Call->getArgOperand(Captures));
  if (Variables.empty())
    return false;
  // Each is allocated before those that were shared earlier, and freed after them.
  SmallVector<AllocaInst *> Ordered;
  for (Instruction &I : reverse(instructions(F)))
    if (auto *Array = dyn_cast<AllocaInst>(&I);
        Array && !Array->isStaticAlloca() && Variables.contains(Array))
      Ordered.push_back(Array);
  copy_if(Variables, std::back_inserter(Ordered), std::mem_fn(&AllocaInst::isStaticAlloca));
  for (AllocaInst *Variable : Ordered)
    shareVariable(*Variable);
  return true;
}

} // namespace ferry::passes
