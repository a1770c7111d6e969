#include "utils/compiler/passes/mending/variable_notes.h"

#include "utils/compiler/passes/common/calls.h"
#include "utils/compiler/passes/common/notes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace ferry::passes {
namespace {

void realign(CallInst &Block, Align Alignment) {
  IRBuilder<> Builder(&Block);
  Value *Bytes = Builder.CreateAdd(Block.getArgOperand(0), Builder.getInt64(slackFor(Alignment)));
  Block.setArgOperand(0, Bytes);
  const auto Uses = to_vector(make_pointer_range(Block.uses()));
  Builder.SetInsertPoint(Block.getNextNode());
  Value *Start = alignUp(Builder, &Block, Alignment);
  for (Use *Each : Uses) {
    if (isCallOf(*Each->getUser(), {"__kmpc_free_shared"}))
      Each->getUser()->setOperand(1, Bytes);
    else
      Each->set(Start);
  }
}

} // namespace

SmallVector<NotedVariable> takeVariableNotes(Function &F, StringRef Note) {
  SmallVector<NotedVariable> Noted;
  for (CallInst *Annotation : callsIn(F, "llvm.var.annotation"))
    if (StringRef Text;
        getConstantStringInfo(Annotation->getArgOperand(1), Text) && Text.consume_front(Note)) {
      Noted.push_back({Annotation->getArgOperand(0), Text});
      Annotation->eraseFromParent();
    }
  return Noted;
}

Value *alignUp(IRBuilder<> &Builder, Value *Block, Align Alignment) {
  if (Alignment <= RuntimeAlignment)
    return Block;
  // NVIDIA's back end crashes on llvm.ptrmask of shared memory.
  Value *Negated = Builder.CreateNeg(Builder.CreatePtrToInt(Block, Builder.getInt64Ty()));
  Value *Start = Builder.CreatePtrAdd(Block, Builder.CreateAnd(Negated, Alignment.value() - 1));
  Builder.CreateAlignmentAssumption(Builder.GetInsertBlock()->getDataLayout(), Start,
                                    Alignment.value());
  return Start;
}

bool alignSharedVariables(Function &F) {
  const SmallVector<NotedVariable> Noted = takeVariableNotes(F, notes::Aligned);
  for (const auto &[Address, Detail] : Noted)
    if (uint64_t Bytes = 0;
        isCallOf(*Address, {"__kmpc_alloc_shared"}) && to_integer(Detail, Bytes))
      realign(*cast<CallInst>(Address), Align(Bytes));
  return !Noted.empty();
}

} // namespace ferry::passes
