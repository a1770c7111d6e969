#include "utils/compiler/passes/kernels/steps.h"

#include "utils/compiler/passes/common/notes.h"
#include "utils/compiler/passes/kernels/lane_loop.h"
#include "utils/compiler/passes/kernels/strided_loop.h"

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace ferry::passes {
namespace {

using namespace PatternMatch;

constexpr StringRef StartDistribute = "__kmpc_distribute_static_init_",
                    StartFor = "__kmpc_for_static_init_";

/// A call that starts one of clang's static loops.
struct Start {
  enum Argument : uint8_t { Kind = 2, Last, Lower, Upper, Stride, Chunk = 8 };
  enum Schedule : uint8_t { Chunked = 33, Blocks, TeamsBlocks = 92 };

  Value *operator[](Argument Index) const { return Call->getArgOperand(Index); }
  /// Without the modifiers in its high bits.
  uint8_t schedule() const { return cast<ConstantInt>((*this)[Kind])->getZExtValue(); }
  bool isSigned() const { return !Call->getCalledOperand()->getName().ends_with("u"); }
  bool takesTurns() const { return schedule() == Chunked && match((*this)[Chunk], m_One()); }

  /// What the code stores in a bound before the call. Null if that is not in the same block.
  Value *initial(Argument Bound) const {
    for (Instruction *I = Call; I; I = I->getPrevNode())
      if (match(I, m_Store(m_Value(), m_Specific((*this)[Bound]))))
        return I->getOperand(0);
    return nullptr;
  }

  SmallVector<LoadInst *> loadsOf(Argument Variable) const {
    SmallVector<LoadInst *> Loads;
    for (User *Each : (*this)[Variable]->users())
      if (auto *Load = dyn_cast<LoadInst>(Each))
        Loads.push_back(Load);
    return Loads;
  }

  /// The one loop whose index starts at the lower bound.
  std::optional<CountedLoop> loop(LoopInfo &Loops) const {
    SmallVector<CountedLoop> Found;
    for (LoadInst *Load : loadsOf(Lower))
      for (User *Each : Load->users())
        if (const auto Counted = CountedLoop::of(Each, Loops);
            Counted && Counted->Index->getIncomingValueForBlock(Counted->before()) == Load)
          Found.push_back(*Counted);
    return Found.size() == 1 && initial(Lower) && initial(Upper) ? std::optional(Found.front())
                                                                 : std::nullopt;
  }

  /// Of a loop that starts at zero.
  Value *count() const {
    IRBuilder<InstSimplifyFolder> Builder(Call->getContext(),
                                          InstSimplifyFolder(Call->getDataLayout()));
    Builder.SetInsertPoint(Call);
    return Builder.CreateAdd(initial(Upper), ConstantInt::get(initial(Upper)->getType(), 1));
  }

  CallInst *Call;
};

/// Only the header's phis may carry values out of a loop that is to run once.
bool canRunOnce(const Loop &Chunks) {
  return Chunks.getLoopLatch() && Chunks.getExitingBlock() && Chunks.getExitBlock() &&
         Chunks.getExitBlock()->getSinglePredecessor() &&
         all_of(Chunks.blocks(), [&](BasicBlock *Block) {
           return all_of(*Block, [&](Instruction &I) {
             return (isa<PHINode>(I) && Block == Chunks.getHeader()) ||
                    all_of(I.users(),
                           [&](User *Each) { return Chunks.contains(cast<Instruction>(Each)); });
           });
         });
}

/// Turns a loop over chunks into its body.
void runOnce(Loop &Chunks) {
  BasicBlock *Header = Chunks.getHeader(), *Latch = Chunks.getLoopLatch(),
             *Exit = Chunks.getExitBlock();
  auto *Test = cast<BranchInst>(Chunks.getExitingBlock()->getTerminator());
  FoldSingleEntryPHINodes(Exit);
  for (PHINode &Each : Header->phis()) {
    PHINode *After = PHINode::Create(Each.getType(), 1, "", Exit->begin());
    Each.replaceUsesWithIf(
        After, [&](Use &By) { return !Chunks.contains(cast<Instruction>(By.getUser())); });
    After->addIncoming(Each.getIncomingValueForBlock(Latch), Latch);
  }
  Header->removePredecessor(Latch, /*KeepOneInputPHIs=*/true);
  Latch->getTerminator()->setSuccessor(0, Exit);
  Latch->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
  ReplaceInstWithInst(Test, BranchInst::Create(Test->getSuccessor(Test->getSuccessor(0) == Exit)));
}

/// Deals a loop whose index goes up by one, perhaps inside a loop over chunks.
bool dealPlain(Draft &Kernel, Start Begin, Workers Among) {
  const auto Counted = Begin.loop(Kernel.analyze<LoopAnalysis>());
  if (!Counted || !Counted->countsByOne() || !match(Begin.initial(Start::Lower), m_Zero()))
    return false;
  Loop *Chunks = Counted->Blocks->getParentLoop();
  if (Chunks && Chunks->contains(Begin.Call))
    Chunks = nullptr;
  if (Chunks && !canRunOnce(*Chunks))
    return false;
  if (Among == Workers::Teams && shouldSpread(Kernel, *Counted, Begin[Start::Last])) {
    Kernel.team().By = Runner::Threads;
    Kernel.AllHoldParts = true;
    Kernel.widenForLanes();
    Among = Workers::ThreadsOfAllTeams;
  }
  // Such a loop gives each team a block of iterations, which its lanes then share.
  if (Among == Workers::Teams && (Kernel.LoopTraits & notes::HasSimd) &&
      allowsLanes(*Counted->Blocks))
    return false;
  if (Chunks)
    runOnce(*Chunks);
  makeStrided(Kernel, *Counted->Index,
              {Begin.count(), Begin.isSigned(), Among, Begin[Start::Last]});
  replaceCall(*Begin.Call);
  return true;
}

/// Makes one loop of `distribute parallel for`.
bool dealCombined(Draft &Kernel, Start Outer) {
  SmallVector<Start> Inner;
  for (CallInst *Call : callsIn(Kernel.F, StartFor)) {
    Value *From = Start{Call}.initial(Start::Lower);
    if (From && match(From, m_TruncOrSelf(m_ZExtOrSelf(m_Load(m_Specific(Outer[Start::Lower]))))))
      Inner.push_back({Call});
  }
  // Where each thread has its own copy of the team's variables, it also knows if it ran last.
  if (Inner.size() != 1 || !Inner.front().takesTurns() ||
      (Kernel.team().By == Runner::Team && !Outer.loadsOf(Start::Last).empty()))
    return false;
  const Scope &Region = Kernel.scopeOf(*Inner.front().Call);
  LoopInfo &Loops = Kernel.analyze<LoopAnalysis>();
  const auto Chunks = Outer.loop(Loops), Counted = Inner.front().loop(Loops);
  if (Region.Level != 1 || !Region.IsWhole || !Chunks || !Counted ||
      Counted->Blocks->getParentLoop() != Chunks->Blocks || !canRunOnce(*Chunks->Blocks))
    return false;
  runOnce(*Chunks->Blocks);
  makeStrided(
      Kernel, *Counted->Index,
      {Outer.count(), Outer.isSigned(), Workers::ThreadsOfAllTeams, Inner.front()[Start::Last]});
  IRBuilder<> Builder(Outer.Call);
  Builder.CreateStore(Builder.getInt32(1), Outer[Start::Last]);
  replaceCall(*Outer.Call);
  replaceCall(*Inner.front().Call);
  return true;
}

/// Leaves clang's loops as they are, and only computes their bounds in line.
void inlineSchedule(Draft &Kernel, Start Begin, bool IsOverTeams) {
  IRBuilder<> Builder(Begin.Call);
  auto [Id, Size] = Draft::placeIn(Kernel.scopeOf(*Begin.Call), Builder);
  if (IsOverTeams)
    std::tie(Id, Size) = std::pair(Draft::ask(Builder, "__ferry_team_id"),
                                   Draft::ask(Builder, "__ferry_team_count"));
  Value *Chunk = Begin[Start::Chunk];
  if (Begin.schedule() == Start::Blocks || Begin.schedule() == Start::TeamsBlocks)
    Chunk = Constant::getNullValue(Chunk->getType());
  else
    Chunk = Builder.CreateBinaryIntrinsic(Intrinsic::smax, Chunk,
                                          ConstantInt::get(Chunk->getType(), 1));
  const StringRef Suffix = Begin.Call->getCalledOperand()->getName().rsplit('_').second;
  CallInst *Share = callRuntime(Builder, ("__ferry_share_" + Suffix).str(), Builder.getVoidTy(),
                                {Id, Size, Builder.getInt1(!IsOverTeams), Chunk, Begin[Start::Last],
                                 Begin[Start::Lower], Begin[Start::Upper], Begin[Start::Stride]});
  replaceCall(*Begin.Call);
  InlineFunctionInfo Inlined;
  InlineFunction(*Share, Inlined);
}

void dealFlangLoop(Draft &Kernel, CallInst &Condition) {
  const auto Counted = CountedLoop::of(Condition.getArgOperand(1), Kernel.analyze<LoopAnalysis>());
  if (!Counted)
    return Kernel.refuse(Condition, "the body of a loop never ends");
  makeStrided(Kernel, *Counted->Index,
              {Condition.getArgOperand(2), /*IsSigned=*/false,
               Workers(cast<ConstantInt>(Condition.getArgOperand(0))->getZExtValue())});
  replaceCall(Condition);
}

} // namespace

void dealLoops(Draft &Kernel) {
  const bool TeamsAreFree = !(Kernel.LoopTraits & notes::HasDistSchedule);
  for (CallInst *Call : callsIn(Kernel.F, StartDistribute)) {
    if (!TeamsAreFree ||
        (!dealCombined(Kernel, {Call}) && !dealPlain(Kernel, {Call}, Workers::Teams)))
      inlineSchedule(Kernel, {Call}, /*IsOverTeams=*/true);
    Kernel.findScopes();
  }
  for (CallInst *Call : callsIn(Kernel.F, StartFor)) {
    if (!Start{Call}.takesTurns() || !dealPlain(Kernel, {Call}, Workers::Threads))
      inlineSchedule(Kernel, {Call}, /*IsOverTeams=*/false);
    Kernel.findScopes();
  }
  for (CallInst *Condition : callsIn(Kernel.F, markers::Loop))
    dealFlangLoop(Kernel, *Condition);
}

} // namespace ferry::passes
