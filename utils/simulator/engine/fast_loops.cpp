#include "utils/simulator/engine/fast_loops.h"

#include "utils/simulator/engine/block.h"
#include "utils/simulator/engine/service_calls.h"
#include "utils/simulator/engine/services.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace ferry::sim {
namespace {

/// The next lanes of a warp will want what lies this far on.
constexpr uint64_t PrefetchBytes = 64;

struct PlainLoop {
  BasicBlock *Header;
  SmallVector<CallInst *> Accesses = {}, Closings = {};
};

std::optional<PlainLoop> examine(const Loop &L) {
  PlainLoop Found{L.getHeader()};
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      auto *Call = dyn_cast<CallInst>(&I);
      if (!Call || isa<IntrinsicInst>(Call))
        continue;
      if (calls(*Call, access) && !siteOf(*Call)->Polls)
        Found.Accesses.push_back(Call);
      else if (calls(*Call, closeLoop))
        Found.Closings.push_back(Call);
      else
        return std::nullopt;
    }
  return Found;
}

class Rewriter {
public:
  explicit Rewriter(const PlainLoop &Loop) : B(&*Loop.Header->getFirstInsertionPt()) {
    // An access that misses its shortcut is charged again, and even then the turn must last.
    const auto Cost = static_cast<int32_t>(Loop.Accesses.size() + 1);
    Value *Thread = loadRunningThread(B);
    Value *BudgetAt = fieldOf(B, Thread, &GpuThread::Budget);
    Value *Budget = B.CreateLoad(B.getInt32Ty(), BudgetAt);
    Lasts = B.CreateICmpSGE(Budget, B.getInt32(2 * Cost));
    B.CreateStore(B.CreateSelect(Lasts, B.CreateSub(Budget, B.getInt32(Cost)), Budget), BudgetAt);
    if (any_of(Loop.Accesses, [](CallInst *Call) { return siteOf(*Call)->Writes; }))
      B.CreateStore(B.getInt8(1), fieldOf(B, Thread, &GpuThread::Wrote));
    Epoch = B.CreateSelect(Lasts, load(&ShortcutEpoch), B.getInt64(UINT64_MAX));
  }

  void takeShortcut(CallInst &Call) {
    const Site &At = *siteOf(Call);
    Value *Address = Call.getArgOperand(1);
    B.SetInsertPoint(&Call);
    Value *Offset = B.CreateSub(Address, load(&At.Last.Base));
    Value *Mismatch =
        B.CreateOr(B.CreateAnd(Address, At.AlignMask), B.CreateXor(Epoch, load(&At.Last.Epoch)));
    Value *Misses =
        B.CreateOr(B.CreateIsNotNull(Mismatch), B.CreateICmpUGE(Offset, load(&At.Last.Starts)));
    Value *Near = B.CreateAdd(load(static_cast<const void *>(&At.Last.Data)), Offset);
    B.CreateIntrinsic(Intrinsic::prefetch, B.getPtrTy(),
                      {B.CreateIntToPtr(B.CreateAdd(Near, B.getInt64(PrefetchBytes)), B.getPtrTy()),
                       /*Writes=*/B.getInt32(0), /*Locality=*/B.getInt32(3),
                       /*IsData=*/B.getInt32(1)});
    BasicBlock *Before = Call.getParent();
    BasicBlock *After = callOnlyIf(Misses, Call);
    B.SetInsertPoint(After, After->begin());
    PHINode *Where = B.CreatePHI(Call.getType(), 2);
    Call.replaceAllUsesWith(Where);
    Where->addIncoming(Near, Before);
    Where->addIncoming(&Call, Call.getParent());
  }

  void skipClosing(CallInst &Call) {
    B.SetInsertPoint(&Call);
    callOnlyIf(B.CreateNot(Lasts), Call);
  }

private:
  /// Gives the block that follows.
  BasicBlock *callOnlyIf(Value *Condition, CallInst &Call) {
    Instruction *End = SplitBlockAndInsertIfThen(
        Condition, &Call, false, MDBuilder(B.getContext()).createUnlikelyBranchWeights());
    Call.moveBefore(End->getIterator());
    return End->getSuccessor(0);
  }
  Value *load(const void *Word) { return B.CreateLoad(B.getInt64Ty(), addressOf(B, Word)); }

  IRBuilder<> B;
  /// The turn outlasts this iteration.
  Value *Lasts;
  /// That of valid shortcuts, if it does.
  Value *Epoch;
};

} // namespace

bool speedUpLoops(Function &F) {
  if (F.getInstructionCount() > MostOptimizedInstructions)
    return false;
  const DominatorTree Dominators(F);
  const LoopInfo Loops(Dominators);
  SmallVector<PlainLoop> Plain;
  for (const Loop *L : Loops.getLoopsInPreorder())
    if (std::optional<PlainLoop> Found = L->isInnermost() ? examine(*L) : std::nullopt)
      Plain.push_back(std::move(*Found));
  for (const PlainLoop &Loop : Plain) {
    Rewriter Code(Loop);
    for (CallInst *Call : Loop.Accesses)
      Code.takeShortcut(*Call);
    for (CallInst *Call : Loop.Closings)
      Code.skipClosing(*Call);
  }
  return !Plain.empty();
}

} // namespace ferry::sim
