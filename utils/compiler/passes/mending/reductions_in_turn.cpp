#include "utils/compiler/passes/mending/reductions_in_turn.h"

#include "utils/compiler/passes/common/calls.h"
#include "utils/compiler/passes/common/locals.h"
#include "utils/compiler/passes/common/notes.h"
#include "utils/compiler/passes/common/reduction_list.h"
#include "utils/compiler/passes/mending/escaping_variables.h"
#include "utils/compiler/passes/mending/variable_notes.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace ferry::passes {
namespace {

/// An array of up to this size stays on its thread's stack.
constexpr uint64_t StackBytes = 256;

/// Null if the item's size is a constant.
AllocaInst *runTimeArrayOf(const ReductionList::Item &Listed) {
  auto *Array = dyn_cast<AllocaInst>(Listed.Private->stripPointerCasts());
  return Array && Array->isArrayAllocation() ? Array : nullptr;
}

Value *bytesOf(IRBuilder<> &Builder, AllocaInst &Array) {
  return Builder.CreateMul(
      Builder.CreateZExt(Array.getArraySize(), Builder.getInt64Ty()),
      Builder.getInt64(Array.getDataLayout().getTypeAllocSize(Array.getAllocatedType())));
}

/// \p Words are 8 bytes each.
Value *stackArray(IRBuilder<> &Builder, ArrayRef<Value *> Words) {
  Value *Array = addLocal(*Builder.GetInsertBlock()->getParent(),
                          ArrayType::get(Builder.getInt64Ty(), Words.size()), Align(8));
  for (const auto [Index, Word] : enumerate(Words))
    Builder.CreateStore(Word, Builder.CreateConstGEP1_64(Builder.getInt64Ty(), Array, Index));
  return Array;
}

/// A word that starts as zero, and that all launches share.
Value *sharedWord(Module &M, IntegerType *Word, StringRef Name) {
  constexpr unsigned GlobalMemory = 1;
  auto *Made = new GlobalVariable(M, Word, /*isConstant=*/false, GlobalValue::InternalLinkage,
                                  Constant::getNullValue(Word), Name, nullptr,
                                  GlobalValue::NotThreadLocal, GlobalMemory);
  return ConstantExpr::getAddrSpaceCast(Made, PointerType::getUnqual(M.getContext()));
}

/// Has the combiner read the lengths from its first list, after the items. Gives that list.
SmallVector<Value *> listWithLengths(IRBuilder<> &Builder, const ReductionList &List) {
  SmallVector<Value *> Slots;
  for (const ReductionList::Item &Each : List.Items)
    Slots.push_back(Each.Private);
  for (Instruction &I : instructions(*List.Combine))
    for (Use &Operand : I.operands()) {
      const auto *Computed = dyn_cast<Instruction>(Operand);
      const auto *Passed = dyn_cast<Argument>(Operand);
      if ((Computed ? Computed->getFunction()
           : Passed ? Passed->getParent()
                    : nullptr) != List.Call->getFunction())
        continue;
      BasicBlock &Entry = List.Combine->getEntryBlock();
      IRBuilder<> Reader(&Entry, Entry.begin());
      Value *Slot =
          Reader.CreateConstGEP1_64(Builder.getInt64Ty(), List.Combine->getArg(0), Slots.size());
      Slots.push_back(Operand);
      Operand.set(Reader.CreateLoad(Operand->getType(), Slot));
    }
  return Slots;
}

/// The thread that gets 1 holds \p Lock while it updates the original variables.
void unlockAfterUpdate(CallInst &Call, Value *Lock) {
  BasicBlock *Done = Call.getParent()->getTerminator()->getSuccessor(1);
  for (BasicBlock *Last : predecessors(Done))
    if (Last != Call.getParent()) {
      IRBuilder<> Builder(Last->getTerminator());
      callRuntime(Builder, "__ferry_end_teams_turn", Builder.getVoidTy(), Lock);
    }
}

void replaceCall(const ReductionList &List, bool OwnsMemory) {
  Function &F = *List.Call->getFunction();
  IRBuilder<> Builder(List.Call);
  SmallVector<Value *> Sizes;
  Align Strictest = RuntimeAlignment;
  for (const ReductionList::Item &Each : List.Items) {
    AllocaInst *Array = runTimeArrayOf(Each);
    Sizes.push_back(Array ? bytesOf(Builder, *Array) : Builder.getInt64(Each.fetchedBytes()));
    Strictest = std::max(Strictest, Each.alignment());
  }
  const SmallVector<Value *> Slots = listWithLengths(Builder, List);
  // The runtime's `Variables`.
  SmallVector<Value *> Arguments = {
      stackArray(Builder, {stackArray(Builder, Slots), Builder.getInt64(Slots.size()),
                           stackArray(Builder, Sizes), Builder.getInt64(Sizes.size()),
                           Builder.getInt64(Strictest.value())}),
      List.Combine};
  if (List.isOverTeams()) {
    Value *Lock = sharedWord(*F.getParent(), Builder.getInt32Ty(), "ferry_reduction_lock");
    Arguments.append({List.recordCount(), Builder.getInt32(OwnsMemory), Lock});
    unlockAfterUpdate(*List.Call, Lock);
    List.requestRecords(F.getDataLayout().getPointerSize());
  }
  List.Call->replaceAllUsesWith(callRuntime(Builder,
                                            List.isOverTeams() ? "__ferry_teams_reduce_in_turn"
                                                               : "__ferry_parallel_reduce_in_turn",
                                            Builder.getInt32Ty(), Arguments));
  List.Call->eraseFromParent();
}

/// The calls that end the scope of \p Array. Its start saved the stack's top in a variable.
SmallVector<CallInst *> endsOfScope(AllocaInst &Array) {
  const DominatorTree Tree(*Array.getFunction());
  CallInst *Start = nullptr;
  for (CallInst *Save : callsIn(*Array.getFunction(), "llvm.stacksave"))
    if (Tree.dominates(Save, &Array) && (!Start || Tree.dominates(Start, Save)))
      Start = Save;
  SmallVector<CallInst *> Ends;
  for (CallInst *Restore : callsIn(*Array.getFunction(), "llvm.stackrestore"))
    if (const auto *Top = dyn_cast<LoadInst>(Restore->getArgOperand(0));
        Start && Top && Top->getPointerOperand() == getLoadStorePointerOperand(Start->user_back()))
      Ends.push_back(Restore);
  return Ends;
}

/// A stack that grows at run time would be too small for some arrays, and wasted on the rest.
void allocateByRuntime(AllocaInst &Array) {
  Function &F = *Array.getFunction();
  const SmallVector<CallInst *> Ends = endsOfScope(Array);
  if (Ends.empty())
    return F.getContext().emitError(&Array,
                                    "Ferry cannot find the end of this reduction's construct; this "
                                    "is a fault in Ferry, so please report it");
  IRBuilder<> Builder(&Array);
  Value *Bytes =
      Builder.CreateAdd(bytesOf(Builder, Array), Builder.getInt64(slackFor(Array.getAlign())));
  Value *OnStack = addLocal(F, ArrayType::get(Builder.getInt8Ty(), StackBytes), RuntimeAlignment);
  Value *InUse = sharedWord(*F.getParent(), Builder.getInt64Ty(), "ferry_reduction_bytes");
  Value *Block = callRuntime(Builder, "__ferry_take_reduction_array", Builder.getPtrTy(),
                             {Bytes, OnStack, Builder.getInt64(StackBytes), InUse});
  Value *Start = alignUp(Builder, Block, Array.getAlign());
  // On AMD, clang uses a stack variable only through its generic address.
  for (User *Cast : make_early_inc_range(Array.users()))
    if (isa<AddrSpaceCastInst>(Cast)) {
      Cast->replaceAllUsesWith(Start);
      cast<Instruction>(Cast)->eraseFromParent();
    }
  Array.replaceAllUsesWith(Array.getType() == Start->getType() ? Start
                                                               : PoisonValue::get(Array.getType()));
  Array.eraseFromParent();
  for (CallInst *End : Ends) {
    Builder.SetInsertPoint(End);
    callRuntime(Builder, "__ferry_free_reduction_array", Builder.getVoidTy(),
                {Block, Bytes, OnStack, InUse});
  }
}

/// Adds the callbacks that are no longer used to \p Unused.
void reduceInTurn(Function &F, FunctionSet &Unused) {
  SmallSetVector<Value *, 2> Owners;
  for (const NotedVariable &Each : takeVariableNotes(F, notes::OwnsMemory))
    Owners.insert(Each.Address->stripPointerCasts());
  SmallVector<AllocaInst *> Arrays;
  SmallVector<AllocaInst *> Objects;
  for (const ReductionList &List : reductionsIn(F)) {
    const bool OwnsMemory = any_of(List.Items, [&](const auto &Each) {
      return Owners.contains(Each.Private->stripPointerCasts());
    });
    if (!OwnsMemory && none_of(List.Items, runTimeArrayOf))
      continue;
    for (const ReductionList::Item &Each : List.Items) {
      auto *Variable = dyn_cast<AllocaInst>(Each.Private->stripPointerCasts());
      if (runTimeArrayOf(Each))
        Arrays.push_back(Variable);
      else if (Variable && Owners.contains(Variable) && !List.isOverTeams())
        Objects.push_back(Variable);
    }
    replaceCall(List, OwnsMemory);
    Unused.insert_range(
        concat<Function *const>(ArrayRef{List.Shuffle, List.GatherWarps}, List.RecordAccess));
  }
  for_each(make_pointee_range(Arrays), allocateByRuntime);
  // Such an object may point into itself, so other threads must reach it where it is.
  for_each(make_pointee_range(Objects), shareVariable);
  if (!Arrays.empty())
    dropStackMarks(F);
}

} // namespace

bool reduceInTurn(Module &M) {
  FunctionSet Unused;
  for (Function &F : M)
    reduceInTurn(F, Unused);
  for (Function *Callback : Unused)
    Callback->eraseFromParent();
  return true;
}

} // namespace ferry::passes
