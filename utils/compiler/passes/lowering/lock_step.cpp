// A wavefront has one program counter. So the lane that wins a lock would wait at the end of
// omp_set_lock for the lanes that lost, and they for it. This turns
//
//   omp_set_lock(L); BODY; omp_unset_lock(L);
//
// into a loop in which the winners have unlocked before anyone tries again:
//
//   do {
//     if (!Done && __ferry_try_lock(L)) { BODY; omp_unset_lock(L); Done = true; }
//   } while (__ferry_lanes_must_retry(Done));
#include "utils/compiler/passes/lowering/lock_step.h"

#include "utils/compiler/passes/common/calls.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace ferry::passes {
namespace {

bool locks(const Instruction &I) { return isCallOf(I, {"omp_set_lock", "omp_set_nest_lock"}); }
bool unlocks(const Instruction &I) {
  return isCallOf(I, {"omp_unset_lock", "omp_unset_nest_lock"});
}

/// The code from a lock to the unlocks that balance it. Each of those calls ends its block.
struct Section {
  /// With the number of locks that are held at the block's start.
  MapVector<BasicBlock *, unsigned> Blocks;
  SmallVector<BasicBlock *> Exits;
  bool TakesMoreLocks = false;
};

/// Returns nothing if the function can return with the lock, or enter the section without it.
std::optional<Section> sectionAfter(CallInst &Lock) {
  BasicBlock *Start = Lock.getParent();
  Section S;
  S.Blocks.insert({Start->getSingleSuccessor(), 1});
  for (size_t Next = 0; Next < S.Blocks.size(); ++Next) {
    auto [Block, Held] = S.Blocks.begin()[Next];
    if (Block == Start || isa<ReturnInst>(Block->getTerminator()))
      return std::nullopt;
    Held += count_if(*Block, locks);
    Held -= count_if(*Block, unlocks);
    S.TakesMoreLocks |= Held > 1;
    if (Held == 0) {
      S.Exits.push_back(Block);
      continue;
    }
    for (BasicBlock *Successor : successors(Block))
      if (S.Blocks.insert({Successor, Held}).first->second != Held)
        return std::nullopt;
  }
  for (BasicBlock *Block : make_first_range(S.Blocks))
    for (BasicBlock *From : predecessors(Block))
      if (From != Start && (!S.Blocks.contains(From) || is_contained(S.Exits, From)))
        return std::nullopt;
  return S.Exits.empty() ? std::nullopt : std::optional(S);
}

/// The section will no longer dominate the code after it.
void keepResultsOnStack(const Section &S) {
  const auto IsOutside = [&](User *U) {
    return !S.Blocks.contains(cast<Instruction>(U)->getParent());
  };
  SmallVector<Instruction *> Results;
  for (BasicBlock *Block : make_first_range(S.Blocks))
    for (Instruction &I : *Block)
      if (any_of(I.users(), IsOutside))
        Results.push_back(&I);
  for (Instruction *Result : Results)
    DemoteRegToStack(*Result);
}

/// Calls a function of the runtime that all the lanes of a wavefront answer together.
Value *askWavefront(IRBuilder<> &Builder, StringRef Name, ArrayRef<Value *> Arguments) {
  CallInst *Call = callRuntime(Builder, Name, Builder.getInt1Ty(), Arguments);
  Call->getCalledFunction()->setConvergent();
  Call->setConvergent();
  Call->addParamAttr(Arguments.size() - 1, Attribute::ZExt); // Both functions end in a bool.
  return Call;
}

void makeRetryLoop(CallInst &Lock, const Section &S) {
  keepResultsOnStack(S);
  BasicBlock *Start = Lock.getParent(), *Body = Start->getSingleSuccessor();
  const auto NewBlock = [&](StringRef Name) {
    return BasicBlock::Create(Start->getContext(), Name, Start->getParent(), Body);
  };
  BasicBlock *Head = NewBlock("lock.head"), *Try = NewBlock("lock.try"),
             *Latch = NewBlock("lock.latch"), *Leave = NewBlock("lock.leave");
  Start->getTerminator()->setSuccessor(0, Head);

  // The number of the exit that the lane has taken, from 1; zero until then.
  IRBuilder<> Builder(Head);
  Builder.SetCurrentDebugLocation(Lock.getDebugLoc());
  PHINode *ExitBefore = Builder.CreatePHI(Builder.getInt32Ty(), 2);
  Builder.CreateCondBr(Builder.CreateIsNull(ExitBefore), Try, Latch);

  // A lane that waits for a second lock would keep the first locks of all the others held.
  Builder.SetInsertPoint(Try);
  Value *Alone = Builder.getInt1(S.TakesMoreLocks);
  const StringRef TryLock =
      isCallOf(Lock, {"omp_set_lock"}) ? "__ferry_try_lock" : "__ferry_try_nest_lock";
  Builder.CreateCondBr(askWavefront(Builder, TryLock, {Lock.getArgOperand(0), Alone}), Body, Latch);

  Builder.SetInsertPoint(Latch);
  PHINode *Exit = Builder.CreatePHI(Builder.getInt32Ty(), 2 + S.Exits.size());
  Value *Done = Builder.CreateIsNotNull(Exit);
  Builder.CreateCondBr(askWavefront(Builder, "__ferry_lanes_must_retry", Done), Head, Leave);
  ExitBefore->addIncoming(Builder.getInt32(0), Start);
  ExitBefore->addIncoming(Exit, Latch);
  Exit->addIncoming(ExitBefore, Head);
  Exit->addIncoming(ExitBefore, Try);

  Builder.SetInsertPoint(Leave);
  SwitchInst *Onward = Builder.CreateSwitch(Exit, S.Exits.front()->getSingleSuccessor());
  for (const auto [Index, Block] : enumerate(S.Exits)) {
    if (Index > 0)
      Onward->addCase(Builder.getInt32(Index + 1), Block->getSingleSuccessor());
    Exit->addIncoming(Builder.getInt32(Index + 1), Block);
    Block->getTerminator()->setSuccessor(0, Latch);
  }
  Lock.eraseFromParent();
}

/// What it cannot convert stays a call of omp_set_lock, which reports lanes that would hang.
void convertSections(Function &F) {
  removeUnreachableBlocks(F);
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (locks(I) || unlocks(I))
      Calls.push_back(cast<CallInst>(&I));
  for (CallInst *Call : Calls)
    Call->getParent()->splitBasicBlock(Call->getNextNode());

  // Converting one section hides from another what it locks, so an outer one must go first.
  SmallVector<std::pair<size_t, CallInst *>> BySize;
  for (CallInst *Call : Calls)
    if (const auto S = locks(*Call) ? sectionAfter(*Call) : std::nullopt)
      BySize.push_back({S->Blocks.size(), Call});
  llvm::sort(BySize, less_first());
  for (CallInst *Lock : make_second_range(reverse(BySize)))
    if (const auto S = sectionAfter(*Lock))
      makeRetryLoop(*Lock, *S);
}

/// The functions that call one of \p Names, directly or not, with callees mostly before callers.
SetVector<Function *> reaching(Module &M, ArrayRef<StringRef> Names) {
  SetVector<Function *> Found;
  for (const StringRef Name : Names)
    if (Function *F = M.getFunction(Name))
      Found.insert(F);
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (CallInst *Call : callsOf(*Found[Next]))
      Found.insert(Call->getFunction());
  return Found;
}

/// Inlines the functions that only lock or only unlock, as a guard's constructor and destructor do.
void inlineHalves(Module &M) {
  const auto Locking =
      reaching(M, {"omp_set_lock", "omp_test_lock", "omp_set_nest_lock", "omp_test_nest_lock"});
  const auto Unlocking = reaching(M, {"omp_unset_lock", "omp_unset_nest_lock"});
  for (Function *F : concat<Function *const>(Locking, Unlocking)) {
    if (F->isDeclaration() || F->isInterposable() || Locking.contains(F) == Unlocking.contains(F))
      continue;
    for (CallInst *Call : callsOf(*F)) {
      InlineFunctionInfo Unused;
      if (Call->getFunction() != F)
        InlineFunction(*Call, Unused);
    }
  }
}

} // namespace

bool retryLocksInLockStep(Module &M) {
  if (!M.getFunction("omp_set_lock") && !M.getFunction("omp_set_nest_lock"))
    return false;
  inlineHalves(M);
  for (Function &F : M)
    if (any_of(instructions(F), locks))
      convertSections(F);
  return true;
}

} // namespace ferry::passes
