#include "utils/compiler/passes/flang/schedules.h"

#include "utils/compiler/passes/common/calls.h"
#include "utils/compiler/passes/common/notes.h"

using namespace llvm;

namespace ferry::passes {
namespace {

/// Computes before \p Loop what \p InBody is in its body, from the captures that it passes.
Value *copyOut(Value *InBody, CallInst &Loop) {
  constexpr unsigned Captures = 2;
  if (isa<Argument>(InBody))
    return Loop.getArgOperand(Captures);
  const auto *Step = dyn_cast<Instruction>(InBody);
  if (!Step)
    return InBody;
  Instruction *Copy = Step->clone();
  for (Use &Operand : Copy->operands())
    Operand = copyOut(Operand, Loop);
  Copy->insertBefore(Loop.getIterator());
  Copy->setDebugLoc(Loop.getDebugLoc());
  return Copy;
}

void pass(const CallInst &Note, CallInst &Loop) {
  const StringRef Name = Loop.getCalledOperand()->getName();
  const bool HasTeams = Name.contains("distribute"), HasThreads = Name.contains("for_");
  Value *OfTeams = Note.getArgOperand(0), *OfThreads = Note.getArgOperand(1);
  // A GPU deals single iterations anyway. Where the teams' chunks are left open, that also gives
  // each thread an equal share of them.
  if (const auto *Teams = dyn_cast<ConstantInt>(OfTeams),
      *Threads = dyn_cast<ConstantInt>(OfThreads);
      Loop.getModule()->getTargetTriple().isGPU() && Teams && Threads && Teams->isZero() &&
      (Threads->isOne() || (HasTeams && Threads->isMinusOne())))
    return;
  IRBuilder<> Builder(&Loop);
  unsigned Next = Loop.arg_size() - 1;
  for (Value *Chunk : {HasThreads ? OfThreads : nullptr, HasTeams ? OfTeams : nullptr})
    if (Chunk) {
      Use &Operand = Loop.getArgOperandUse(--Next);
      Operand = Builder.CreateTrunc(copyOut(Chunk, Loop), Operand->getType());
    }
}

} // namespace

bool passSchedules(Module &M) {
  Function *Mark = M.getFunction(notes::FlangSchedule);
  if (!Mark)
    return false;
  for (CallInst *Note : callsOf(*Mark)) {
    Function &Body = *Note->getFunction();
    auto *Loop = Body.hasOneUser() ? dyn_cast<CallInst>(Body.user_back()) : nullptr;
    if (Loop && Loop->getCalledOperand()->getName().contains("_static_loop_"))
      pass(*Note, *Loop);
    else
      M.getContext().emitError(Note, "flang has not outlined this loop, so its schedule is lost");
    Note->eraseFromParent();
  }
  return true;
}

} // namespace ferry::passes
