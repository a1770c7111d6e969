#include "utils/simulator/engine/parking.h"

#include "utils/simulator/engine/block.h"
#include "utils/simulator/engine/service_calls.h"
#include "utils/simulator/engine/services.h"
#include "utils/simulator/engine/settings.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace ferry::sim {
namespace {

SmallVector<CallInst *> waitsIn(Function &F) {
  SmallVector<CallInst *> Waits;
  for (Instruction &I : instructions(F))
    if (const Site *At = siteOf(I); At && At->OnlyWaits)
      Waits.push_back(cast<CallInst>(&I));
  return Waits;
}

bool hasLocals(Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    return calls(I, allocateLocal) || (calls(I, enterFunction) && siteOf(I)->Size);
  });
}

/// Whether \p I is a wait that one lane may make for others. The checker follows each by itself.
bool isShared(const Instruction &I) {
  const Site *At = siteOf(I);
  return At && At->OnlyWaits && !settings().Checks && all_of(I.operand_values(), IsaPred<Constant>);
}

Instruction *afterFences(Instruction *I) {
  do
    I = I->getNextNode();
  while (isa<FenceInst>(I));
  return I;
}

/// Keeps at \p Saved each value that a thread may use after it has parked. Gives their bytes.
uint32_t saveLiveValues(Function &F, Value *Saved) {
  const DominatorTree Dominators(F);
  uint32_t Bytes = 0;
  for (Instruction *Live : to_vector(make_pointer_range(instructions(F)))) {
    SmallVector<Use *> Later;
    for (Use &U : Live->uses())
      if (!Dominators.dominates(Live, U))
        Later.push_back(&U);
    if (Later.empty())
      continue;
    IRBuilder<> B(Live->getParent(), isa<PHINode>(Live) ? Live->getParent()->getFirstInsertionPt()
                                                        : std::next(Live->getIterator()));
    const auto Slot = [&] { return B.CreatePtrAdd(Saved, B.getInt64(Bytes)); };
    B.CreateAlignedStore(Live, Slot(), Align());
    for (Use *U : Later) {
      auto *Phi = dyn_cast<PHINode>(U->getUser());
      B.SetInsertPoint(Phi ? Phi->getIncomingBlock(*U)->getTerminator()
                           : cast<Instruction>(U->getUser()));
      if (Value *Restored = B.CreateAlignedLoad(Live->getType(), Slot(), Align()); Phi)
        Phi->setIncomingValueForBlock(Phi->getIncomingBlock(*U), Restored);
      else
        *U = Restored;
    }
    Bytes += alignTo(F.getDataLayout().getTypeStoreSize(Live->getType()), 4);
  }
  return Bytes;
}

} // namespace

std::optional<uint32_t> parkAtWaits(Function &Entry, Function &Kernel) {
  if (Kernel.getInstructionCount() > MostOptimizedInstructions || waitsIn(Kernel).empty() ||
      hasLocals(Entry) || hasLocals(Kernel))
    return std::nullopt;
  stripDebugInfo(Kernel);
  InlineFunctionInfo Inlined;
  for (Instruction &I : instructions(Entry))
    if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->getCalledOperand() == &Kernel) {
      InlineFunction(*Call, Inlined);
      break;
    }
  removeUnreachableBlocks(Entry);

  BasicBlock *Start = &Entry.getEntryBlock();
  IRBuilder<> B(BasicBlock::Create(Entry.getContext(), "", &Entry, Start));
  Value *Thread = loadRunningThread(B);
  Value *Point = fieldOf(B, Thread, &GpuThread::ParkedAt);
  Value *Saved = B.CreateLoad(B.getPtrTy(), fieldOf(B, Thread, &GpuThread::Saved));
  Value *Resumed = B.CreateLoad(B.getInt32Ty(), Point);
  B.CreateStore(B.getInt32(0), Point);
  SwitchInst *Resume = B.CreateSwitch(Resumed, Start);
  // Ends the code before an instruction with a return, and gives the number that leads back to it.
  const auto ParkBefore = [&](Instruction *Next) {
    ConstantInt *Number = B.getInt32(Resume->getNumCases() + 1);
    BasicBlock *Before = Next->getParent();
    Resume->addCase(Number, Before->splitBasicBlock(Next));
    Before->getTerminator()->eraseFromParent();
    B.SetInsertPoint(Before);
    StoreInst *Note = B.CreateStore(Number, Point);
    B.CreateRetVoid();
    return Note;
  };
  for (CallInst *Wait : waitsIn(Entry)) {
    siteOf(*Wait)->Parks = true;
    // The engine copies the note to the other lanes, so it comes before the wait.
    if (Instruction *Next = afterFences(Wait); isShared(*Next)) {
      ParkBefore(Next)->moveBefore(Wait->getIterator());
      siteOf(*Next)->ParkedBefore = Resume->getNumCases();
    } else {
      ParkBefore(Wait->getNextNode())->moveBefore(Wait->getIterator());
    }
  }
  for (CallInst *Wait : waitsIn(Entry))
    if (isShared(*Wait) && !siteOf(*Wait)->ParkedBefore) {
      ParkBefore(Wait->getPrevNode());
      siteOf(*Wait)->ParkedBefore = Resume->getNumCases();
    }
  return saveLiveValues(Entry, Saved);
}

} // namespace ferry::sim
