#include "utils/compiler/passes/kernels/steps.h"

#include "utils/compiler/passes/kernels/record.h"
#include "utils/compiler/passes/kernels/reduction_call.h"
#include "utils/compiler/passes/kernels/team_variables.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace ferry::passes {
namespace {

/// Holds all of an item's bytes, whatever its padding and alignment.
Type *fieldFor(Type *Stored, const DataLayout &Layout) {
  if (Stored->isFloatingPointTy() || Stored->isIntOrPtrTy())
    return Stored;
  const uint64_t Bytes = Layout.getTypeAllocSize(Stored);
  const uint64_t Unit = MinAlign(
      Bytes, std::max<uint64_t>(std::min<uint64_t>(Layout.getABITypeAlign(Stored).value(), 8), 4));
  return ArrayType::get(IntegerType::get(Stored->getContext(), Unit * CHAR_BIT), Bytes / Unit);
}

StructType *fieldsOf(const ReductionCall &Reduction) {
  return StructType::get(
      Reduction.Call->getContext(), map_to_vector(Reduction.Items, [&](const auto &Each) {
        return fieldFor(Each.Fetched->getAllocatedType(), Reduction.Call->getDataLayout());
      }));
}

Value *load(IRBuilder<> &Builder, StructType *Fields, ArrayRef<Value *> Addresses) {
  Value *All = PoisonValue::get(Fields);
  for (const auto [Index, Address] : enumerate(Addresses))
    All = Builder.CreateInsertValue(
        All, Builder.CreateAlignedLoad(Fields->getElementType(Index), Address, Align()), Index);
  return All;
}

void store(IRBuilder<> &Builder, Value *All, ArrayRef<Value *> Addresses) {
  for (const auto [Index, Address] : enumerate(Addresses))
    Builder.CreateAlignedStore(Builder.CreateExtractValue(All, Index), Address, Align());
}

Value *callCombiner(IRBuilder<> &Builder, const ReductionCall &Reduction, Value *Left,
                    Value *Right) {
  Function &F = *Builder.GetInsertBlock()->getParent();
  const auto Spill = [&](Value *All, SmallVectorImpl<Value *> &Copies) {
    Value *List = addLocal(F, ArrayType::get(Builder.getPtrTy(), Reduction.Items.size()));
    for (const auto [Index, Each] : enumerate(Reduction.Items))
      Builder.CreateStore(
          Copies.emplace_back(addLocal(F, Each.Fetched->getAllocatedType(),
                                       std::max(Each.alignment(), Each.Fetched->getAlign()))),
          Builder.CreateConstGEP1_32(Builder.getPtrTy(), List, Index));
    store(Builder, All, Copies);
    return List;
  };
  SmallVector<Value *> Into, From;
  CallInst *Call = Builder.CreateCall(Reduction.Combine, {Spill(Left, Into), Spill(Right, From)});
  Call->setCallingConv(Reduction.Combine->getCallingConv());
  Call->addFnAttr(Attribute::AlwaysInline);
  return load(Builder, cast<StructType>(Left->getType()), Into);
}

/// Then every thread can run the finish, and the variables can stay in registers.
bool finishesOnStack(Draft &Kernel, const ReductionCall &Reduction) {
  const auto IsRepeatable = [&](const Instruction &I) {
    const Value *Address = getLoadStorePointerOperand(&I);
    return isRepeatable(Kernel, I) && (Address ? isOnStack(*Address) : true);
  };
  const auto WritesTeamVariable = [](const Instruction &I) {
    return isa<StoreInst, MemIntrinsic>(I) &&
           all_of(objectsBehind(*I.getOperand(isa<StoreInst>(I))),
                  [](const Value *Each) { return isPinned(*Each); });
  };
  const SmallVector<BasicBlock *> Finish = Reduction.finish(DominatorTree(Kernel.F));
  const auto Anywhere = [&](auto Holds) {
    return any_of(Finish, [&](BasicBlock *Block) { return any_of(*Block, Holds); });
  };
  // A thread's own variable would be another for each thread, and only one may get the total.
  const auto ReadsOwnVariable = [&](const Instruction &I) {
    return isa<LoadInst>(I) && any_of(objectsBehind(*I.getOperand(0)), [&](const Value *Object) {
             return !isPinned(*Object) && none_of(Reduction.Items, [&](const auto &Each) {
               return is_contained(objectsBehind(*Each.Private), Object);
             });
           });
  };
  return Anywhere(WritesTeamVariable) && !Anywhere(std::not_fn(IsRepeatable)) &&
         !Anywhere(ReadsOwnVariable);
}

void lower(Draft &Kernel, ReductionCall &Reduction) {
  CallInst &Call = *Reduction.Call;
  Scope &In = Kernel.scopeOf(Call);
  StructType *Fields = fieldsOf(Reduction);
  const Record Typed(Kernel, Fields, [&](IRBuilder<> &Body, Value *Left, Value *Right) {
    return callCombiner(Body, Reduction, Left, Right);
  });
  const auto Addresses =
      map_to_vector(Reduction.Items, [](const auto &Each) { return Each.Private; });
  BasicBlock &Finish = *Reduction.Branch->getSuccessor(0);
  const bool IsOverTeams = !isCallOf(Call, ReduceInRegion);
  const bool AllFinish = !IsOverTeams && finishesOnStack(Kernel, Reduction);

  IRBuilder<> Builder(&Call);
  Value *Own = load(Builder, Fields, Addresses), *Total = nullptr, *Finishes = nullptr;
  if (IsOverTeams) {
    std::tie(Total, Finishes) = Typed.reduceTeams(Builder, Own, Call.getArgOperand(2));
  } else {
    Typed.publish(Builder, Own);
    Finishes = AllFinish ? Builder.getTrue() : Builder.CreateIsNull(Draft::threadId(Builder));
  }
  Builder.SetInsertPoint(&Finish, Finish.getFirstInsertionPt());
  store(Builder, Total ? Total : Typed.fold(Builder), Addresses);
  Kernel.enter(Finish, AllFinish ? Kernel.team() : Kernel.addLeader(In));
  Kernel.enter(*Reduction.Branch->getSuccessor(1), In);
  Reduction.replace(Finishes);
}

/// Returns whether it could.
bool tryToLower(Draft &Kernel, CallInst &Call) {
  std::optional<ReductionCall> Reduction = ReductionCall::of(Call);
  if (!Reduction || !Kernel.scopeOf(Call).IsWhole ||
      Call.getDataLayout().getTypeAllocSize(fieldsOf(*Reduction)) > Record::MostBytes)
    return false;
  lower(Kernel, *Reduction);
  return true;
}

} // namespace

// A region's reduction that stays as it is uses the general runtime's state.
void lowerReductions(Draft &Kernel) {
  for (CallInst *Call : callsIn(Kernel.F, ReduceInRegion))
    if (Kernel.scopeOf(*Call).Level != 1)
      replaceCall(*Call, ConstantInt::get(Call->getType(), 1));
    else
      tryToLower(Kernel, *Call);
  for (const CallInst *Call : callsIn(Kernel.F, "__ferry_teams_reduce_in_turn"))
    Kernel.refuse(
        *Call,
        "its teams reduction has an array of run-time length, or an object that owns memory");
  for (CallInst *Call : teamsReductionsIn(Kernel.F))
    if (!tryToLower(Kernel, *Call))
      Kernel.refuse(*Call, "the variables of its teams reduction take more than " +
                               Twine(Record::MostBytes) + " bytes");
}

} // namespace ferry::passes
