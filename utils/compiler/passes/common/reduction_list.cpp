#include "utils/compiler/passes/common/reduction_list.h"

#include "utils/compiler/passes/common/calls.h"
#include "utils/compiler/passes/common/environment.h"
#include "utils/compiler/passes/common/notes.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace ferry::passes {

std::optional<ReductionList> ReductionList::of(CallInst &Call) {
  // The callbacks follow the list.
  const unsigned ListArgument = isCallOf(Call, ReduceInRegion) ? 2 : 4;
  SmallVector<Function *> Callbacks;
  for (Value *Each : drop_begin(Call.args(), ListArgument + 1))
    Callbacks.push_back(dyn_cast<Function>(Each));
  if (is_contained(Callbacks, nullptr))
    return std::nullopt;
  ReductionList Found{&Call,        {},           nullptr,
                      Callbacks[0], Callbacks[1], to_vector(drop_begin(Callbacks, 2))};

  // The callback's last variables are one for each item.
  SmallVector<AllocaInst *> Variables;
  for (Instruction &I : instructions(*Found.Shuffle)) {
    if (auto *Variable = dyn_cast<AllocaInst>(&I))
      Variables.push_back(Variable);
    else if (auto *Inner = dyn_cast<CallInst>(&I);
             Inner && Inner->getCalledOperand()->getName().contains("reduction_func"))
      Found.Combine = Inner->getCalledFunction();
  }
  const Value *List = getUnderlyingObject(Call.getArgOperand(ListArgument));
  SmallVector<StoreInst *> Listed;
  for (Instruction &I : *Call.getParent())
    if (auto *Store = dyn_cast<StoreInst>(&I);
        Store && getUnderlyingObject(Store->getPointerOperand()) == List)
      Listed.push_back(Store);
  if (!Found.Combine || Listed.empty() || Listed.size() > Variables.size())
    return std::nullopt;
  for (const auto [Store, Fetched] : zip(Listed, ArrayRef(Variables).take_back(Listed.size())))
    Found.Items.push_back({Store, Store->getValueOperand(), Fetched});
  return Found;
}

uint64_t ReductionList::Item::fetchedBytes() const {
  return Fetched->getDataLayout().getTypeAllocSize(Fetched->getAllocatedType());
}

Align ReductionList::Item::alignment() const {
  auto *Made = dyn_cast<Instruction>(Private->stripPointerCasts());
  if (!Made)
    return {};
  // That of a variable in the runtime's memory is in an assumption, which follows it.
  AssumptionCache Assumed(*Made->getFunction());
  return commonAlignment(
      getKnownAlignment(Made, Made->getDataLayout(), Made->getParent()->getTerminator(), &Assumed),
      fetchedBytes());
}

ConstantInt *ReductionList::recordCount() const {
  return cast<ConstantInt>(Call->getArgOperand(2));
}

void ReductionList::requestRecords(uint64_t Bytes) const {
  FunctionSet Callers;
  Callers.insert(Call->getFunction());
  for (size_t Next = 0; Next < Callers.size(); ++Next) {
    addUsers(*Callers[Next], Callers);
    if (Function &Kernel = *Callers[Next]; Environment::isOfRegion(Kernel)) {
      Environment(Kernel).set(Environment::RecordBytes, static_cast<int64_t>(Bytes));
      Environment(Kernel).set(Environment::Records, recordCount()->getSExtValue());
    }
  }
}

SmallVector<ReductionList, 1> reductionsIn(Function &F) {
  SmallVector<ReductionList, 1> Lists;
  if (F.getParent()->getNamedMetadata(notes::FromFlang))
    return Lists;
  for (const StringRef Name : {ReduceInRegion, ReduceOverTeams})
    for (CallInst *Call : callsIn(F, Name)) {
      if (auto Found = ReductionList::of(*Call))
        Lists.push_back(std::move(*Found));
      else
        F.getContext().diagnose(
            DiagnosticInfoUnsupported(F,
                                      "Ferry cannot find the variables of this reduction; this is "
                                      "a fault in Ferry, so please report it",
                                      Call->getDebugLoc()));
    }
  return Lists;
}

} // namespace ferry::passes
