#include "utils/compiler/passes/lowering/spinning.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Scalar/InstSimplifyPass.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace ferry::passes {
namespace {

/// Without optimization, an atomic of the C++ library lies this many calls deep.
constexpr unsigned DeepestCall = 6, MostInstructions = 20'000;

/// The device runtime is built for no one processor.
bool isProgramsOwn(const Function &F) {
  return !F.isDeclaration() && F.hasFnAttribute("target-cpu");
}

bool triesLock(const Instruction &I) {
  return isCallOf(I, {"omp_test_lock", "omp_test_nest_lock"});
}
bool flushes(const Instruction &I) { return isa<FenceInst>(I) || isCallOf(I, {"__kmpc_flush"}); }
bool seesOthers(const Instruction &I) {
  return I.isAtomic() || I.isVolatile() || triesLock(I) || flushes(I);
}

FunctionSet functionsWith(Module &M, function_ref<bool(const Instruction &)> Holds) {
  FunctionSet Found;
  for (Function &F : M)
    if (isProgramsOwn(F) && any_of(instructions(F), Holds))
      Found.insert(&F);
  return Found;
}

bool callsOneOf(const Instruction &I, const FunctionSet &Callees) {
  Function *Callee = isa<CallInst>(I) ? cast<CallInst>(I).getCalledFunction() : nullptr;
  return Callee && isProgramsOwn(*Callee) && Callees.contains(Callee);
}

class Poll {
public:
  Poll(const Loop &Blocks, const DominatorTree &Tree) : Blocks(Blocks), Tree(Tree) {}

  bool waits() const {
    SmallVector<BasicBlock *> Exiting;
    Blocks.getExitingBlocks(Exiting);
    erase_if(Exiting, [](BasicBlock *Block) {
      return any_of(successors(Block),
                    [](BasicBlock *Next) { return isa<UnreachableInst>(Next->getTerminator()); });
    });
    const auto MeetsTeam = [](const Instruction &I) {
      return isCallOf(I, {"__kmpc_barrier", "__kmpc_cancel_barrier", "__kmpc_parallel_60",
                          "__ferry_lanes_must_retry"});
    };
    return !Exiting.empty() && !holds(MeetsTeam) && all_of(Exiting, [&](BasicBlock *Block) {
      const Instruction *Test = Block->getTerminator();
      return dependsOn(
                 Test, [&](const Instruction &I) { return polls(I); }, /*ThroughBranches=*/true) &&
             !dependsOn(
                 Test, [&](const Instruction &I) { return counts(I); }, /*ThroughBranches=*/true);
    }) && !holds([&](const Instruction &I) { return retriesUpdate(I); });
  }

private:
  bool holds(function_ref<bool(const Instruction &)> Wanted) const {
    return any_of(Blocks.blocks(), [&](const BasicBlock *Block) { return any_of(*Block, Wanted); });
  }

  /// Whether an instruction of the loop that \p Start is computed from is \p Wanted.
  bool dependsOn(const Value *Start, function_ref<bool(const Instruction &)> Wanted,
                 bool ThroughBranches = false) const {
    SetVector<const Value *> Sources;
    Sources.insert(Start);
    for (size_t Next = 0; Next < Sources.size(); ++Next) {
      const auto *I = dyn_cast<Instruction>(Sources[Next]);
      if (!I || !Blocks.contains(I))
        continue;
      if (Wanted(*I))
        return true;
      Sources.insert_range(I->operands());
      if (ThroughBranches && isa<PHINode>(I))
        Sources.insert(Tree.getNode(I->getParent())->getIDom()->getBlock()->getTerminator());
    }
    return false;
  }

  bool counts(const Instruction &I) const {
    using namespace PatternMatch;
    return isa<PHINode>(I) && I.getParent() == Blocks.getHeader() &&
           any_of(I.operands(), [&](Value *Next) {
             return match(Next, m_c_Add(m_Specific(&I), m_Value())) ||
                    match(Next, m_Sub(m_Specific(&I), m_Value()));
           });
  }

  bool varies(const Value *V) const { return dependsOn(V, IsaPred<PHINode>); }

  /// It reads one place again and again, which only another thread can change.
  bool polls(const Instruction &I) const {
    if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
      return !varies(I.getOperand(0)) &&
             (Update->getOperation() == AtomicRMWInst::Xchg ||
              Update->getOperation() == AtomicRMWInst::Or ||
              PatternMatch::match(Update->getValOperand(), PatternMatch::m_Zero()));
    const bool IsFlushedLoad = isa<LoadInst>(I) &&
                               !isa<AllocaInst>(getUnderlyingObject(I.getOperand(0))) &&
                               holds(flushes);
    return (IsFlushedLoad || (seesOthers(I) && !flushes(I) && !isa<StoreInst>(I))) &&
           !varies(I.getOperand(0));
  }

  /// Some thread succeeds in each round of such a loop, since it expects what it has read.
  bool retriesUpdate(const Instruction &I) const {
    const auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I);
    return Exchange &&
           dependsOn(
               Exchange->getCompareOperand(),
               [](const Instruction &Each) { return Each.isAtomic() || isa<LoadInst>(Each); }) &&
           Blocks.isInnermost();
  }

  const Loop &Blocks;
  const DominatorTree &Tree;
};

/// Such code counts on more threads than a block has wavefronts, and has kept them apart itself.
bool picksHighThread(Function &F) {
  constexpr int64_t FewestWavefronts = 16;
  return any_of(callsIn(F, "omp_get_thread_num"), [](const CallInst *Number) {
    return any_of(Number->users(), [](const User *Each) {
      const auto *By = cast<Instruction>(Each);
      const auto *Other = isa<ICmpInst>(By) || By->getOpcode() == Instruction::SDiv
                              ? dyn_cast<ConstantInt>(By->getOperand(1))
                              : nullptr;
      return Other && Other->getSExtValue() >= FewestWavefronts;
    });
  });
}

/// It looks at a copy, in which the atomics are inlined and the variables are in registers.
bool waits(Function &F, bool WaitsInRuntime, const FunctionSet &SeeOthers,
           FunctionAnalysisManager &Analyses) {
  ValueToValueMapTy Copied;
  Function &Copy = *CloneFunction(&F, Copied);
  for (unsigned Depth = 0; Depth < DeepestCall; ++Depth)
    for (CallInst *Call : callsIn(Copy, ""))
      if (InlineFunctionInfo Unused;
          callsOneOf(*Call, SeeOthers) && Copy.getInstructionCount() < MostInstructions)
        InlineFunction(*Call, Unused);
  const auto Run = [&](auto Pass) { Analyses.invalidate(Copy, Pass.run(Copy, Analyses)); };
  Run(SROAPass(SROAOptions::ModifyCFG));
  Run(InstSimplifyPass());
  Run(SimplifyCFGPass());
  const DominatorTree &Tree = Analyses.getResult<DominatorTreeAnalysis>(Copy);
  const bool Waits =
      !picksHighThread(Copy) &&
      (WaitsInRuntime || any_of(Analyses.getResult<LoopAnalysis>(Copy).getLoopsInPreorder(),
                                [&](const Loop *Each) { return Poll(*Each, Tree).waits(); }));
  Analyses.clear(Copy, "");
  Copy.eraseFromParent();
  return Waits;
}

bool hasLoop(const Function &F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  return !BackEdges.empty();
}

} // namespace

FunctionSet functionsThatWait(Module &M, FunctionAnalysisManager &Analyses) {
  const auto Calling = [&](ArrayRef<StringRef> Names) {
    return functionsWith(M, [&](const Instruction &I) { return isCallOf(I, Names); });
  };
  // The locks that lock_step.cpp could not convert, and the tasks that another thread completes.
  FunctionSet InRuntime =
      Calling({"omp_set_lock", "omp_set_nest_lock", "__kmpc_task_allow_completion_event"});
  // Lanes that take turns at a lock do not know of a second one that a callee takes.
  const FunctionSet TakeTurns = Calling({"__ferry_try_lock", "__ferry_try_nest_lock"});
  FunctionSet LeadToLocks = TakeTurns;
  addCallers(LeadToLocks);
  for (Function *F : TakeTurns)
    if (any_of(instructions(*F), [&](const Instruction &I) { return callsOneOf(I, LeadToLocks); }))
      InRuntime.insert(F);

  FunctionSet SeeOthers = functionsWith(M, seesOthers), Found;
  addCallers(SeeOthers);
  for (Function *F : to_vector(make_pointer_range(M)))
    if (isProgramsOwn(*F) && (InRuntime.contains(F) || (SeeOthers.contains(F) && hasLoop(*F))) &&
        waits(*F, InRuntime.contains(F), SeeOthers, Analyses))
      Found.insert(F);
  return Found;
}

} // namespace ferry::passes
