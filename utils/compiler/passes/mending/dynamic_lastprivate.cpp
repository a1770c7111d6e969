#include "utils/compiler/passes/mending/dynamic_lastprivate.h"

#include "utils/compiler/passes/common/calls.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace ferry::passes {
namespace {

constexpr unsigned Schedule = 2, IsLast = 2;
constexpr uint64_t Monotonic = 1 << 29, Nonmonotonic = 1 << 30;
constexpr uint32_t Runtime = 37, OrderedRuntime = 69;

/// The first request for a chunk in or after the block of \p Start, which is its own loop's.
const CallInst *firstRequestAfter(const CallInst &Start) {
  for (const BasicBlock *Block = Start.getParent(); Block; Block = Block->getSingleSuccessor())
    for (const Instruction &I : *Block)
      if (const auto *Call = dyn_cast<CallInst>(&I);
          Call && Call->getCalledOperand()->getName().starts_with("__kmpc_dispatch_next"))
        return Call;
  return nullptr;
}

} // namespace

bool keepLastChunkLast(Function &F) {
  bool Changed = false;
  for (CallInst *Start : callsIn(F, "__kmpc_dispatch_init")) {
    const CallInst *Request = firstRequestAfter(*Start);
    if (Request && none_of(Request->getArgOperand(IsLast)->users(), IsaPred<LoadInst>))
      continue;
    IRBuilder<> Builder(Start);
    Value *Kind = Builder.CreateAnd(Start->getArgOperand(Schedule), uint32_t(~Nonmonotonic));
    // `runtime` takes its modifier from OMP_SCHEDULE, unless it is ordered. That costs nothing in a
    // loop without an `ordered` construct.
    Kind = Builder.CreateSelect(Builder.CreateICmpEQ(Builder.CreateAnd(Kind, uint32_t(~Monotonic)),
                                                     Builder.getInt32(Runtime)),
                                Builder.getInt32(OrderedRuntime), Kind);
    Start->setArgOperand(Schedule, Builder.CreateOr(Kind, Monotonic));
    Changed = true;
  }
  return Changed;
}

} // namespace ferry::passes
