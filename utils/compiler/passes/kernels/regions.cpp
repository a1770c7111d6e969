#include "utils/compiler/passes/kernels/steps.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace ferry::passes {
namespace {

Value *requestOf(const Scope &Region) { return cast<CallInst>(Region.Start)->getArgOperand(0); }

bool followsFromParameters(const Value *V, unsigned Depth = 0) {
  constexpr unsigned Deepest = 12;
  const auto *I = dyn_cast<Instruction>(V);
  return !I ||
         (Depth < Deepest && !isa<PHINode, CallInst, AllocaInst>(I) && !I->mayReadFromMemory() &&
          isSafeToSpeculativelyExecute(I) &&
          all_of(
              I->operands(),
              [&](const Value *Operand) { return followsFromParameters(Operand, Depth + 1); }));
}

/// Null if \p Call is not a question that the scope answers.
Value *answerTo(CallInst &Call, StringRef Name, Draft &Kernel) {
  const Scope &In = Kernel.scopeOf(Call);
  IRBuilder<> Builder(&Call);
  const auto Flag = [&](Value *Condition) { return Builder.CreateZExt(Condition, Call.getType()); };
  const auto Id = [&] { return Draft::placeIn(In, Builder).first; };
  if (Name == "omp_get_thread_num")
    return Id();
  if (Name == "omp_get_num_threads")
    return Draft::placeIn(In, Builder).second;
  if (Name == "omp_get_level" && In.Level < UINT8_MAX)
    return Builder.getInt32(In.Level);
  if (Name == "omp_in_parallel" || Name == "omp_get_active_level")
    return Flag(Builder.CreateICmpUGT(
        Draft::placeIn(In.Outermost ? *In.Outermost : In, Builder).second, Builder.getInt32(1)));
  if (Name == "omp_get_max_threads" && In.Level > 0)
    return Builder.getInt32(1);
  if (Name == "omp_get_max_threads" || Name == "omp_get_thread_limit") {
    Kernel.AsksLimit = true;
    return Draft::ask(Builder, "__ferry_block_size");
  }
  if (Name == "__kmpc_single" || Name == "__kmpc_master")
    return Flag(Builder.CreateIsNull(Id()));
  if (Name == "__kmpc_masked")
    return Flag(Builder.CreateICmpEQ(Id(), Call.getArgOperand(2)));
  if (Name == "__kmpc_get_hardware_num_threads_in_block")
    return Draft::threads(Builder);
  if (Name == "__kmpc_get_hardware_thread_id_in_block" && In.Level > 0)
    return Draft::threadId(Builder);
  if (Name == "__kmpc_cancel" || Name == "__kmpc_cancellationpoint" ||
      Name == "__kmpc_reduction_get_fixed_buffer")
    return Constant::getNullValue(Call.getType());
  return nullptr;
}

/// Whether the program has a `barrier` directive there, and not just the end of a construct.
bool isExplicit(const CallInst &Barrier) {
  constexpr uint64_t ExplicitFlag = 0x20;
  const auto *Ident = dyn_cast<GlobalVariable>(Barrier.getArgOperand(0)->stripPointerCasts());
  return Ident && Ident->hasInitializer() &&
         Ident->getInitializer()->getAggregateElement(1)->getUniqueInteger().getZExtValue() &
             ExplicitFlag;
}

std::string nameOfCallee(const CallInst &Call) {
  if (Call.isIndirectCall())
    return "a call through a pointer";
  const StringRef Name = Call.getCalledOperand()->getName();
  if (Name.contains("task"))
    return "a task";
  return "the call of '" + demangle(Name) + "'";
}

} // namespace

Value *commonRequest(Draft &Kernel) {
  Value *Common = nullptr;
  for (const Scope *Region : Kernel.regions()) {
    if (!Region->IsParallel)
      continue;
    if ((Common && Common != requestOf(*Region)) || !followsFromParameters(requestOf(*Region)))
      return nullptr;
    Common = requestOf(*Region);
  }
  return Common;
}

// If all regions ask for the same number, the threads beyond it leave at the start.
void sizeRegions(Draft &Kernel) {
  const bool AllAgree = commonRequest(Kernel);
  for (Scope *Region : Kernel.regions()) {
    const auto *Asked = dyn_cast<ConstantInt>(requestOf(*Region));
    Region->IsWhole = AllAgree || (Asked && Asked->getSExtValue() >= Kernel.BlockLimit);
    // So far only the test for membership uses the size.
    if (Region->IsWhole)
      for (User *IsMember : Region->Start->users())
        IsMember->replaceAllUsesWith(ConstantInt::getTrue(IsMember->getContext()));
  }
  Kernel.simplify();
}

void answerQueries(Draft &Kernel) {
  Value *RanLast = addLocal(Kernel.F, Type::getInt32Ty(Kernel.F.getContext()));
  for (CallInst *Call : callsIn(Kernel.F, "")) {
    StringRef Name = Call->getCalledOperand()->getName();
    // A Fortran program that declares a routine itself calls it with an underscore.
    Name.consume_back("_");
    const Scope &In = Kernel.scopeOf(*Call);
    IRBuilder<> Builder(Call);
    if (Value *Answer = answerTo(*Call, Name, Kernel)) {
      replaceCall(*Call, Answer);
    } else if (Name == "__ferry_set_ran_last") {
      Builder.CreateStore(Call->getArgOperand(0), RanLast);
      replaceCall(*Call);
    } else if (Name == "__ferry_ran_last") {
      replaceCall(*Call, Builder.CreateSelect(Builder.CreateIsNotNull(Call->getArgOperand(0)),
                                              Builder.CreateLoad(Call->getType(), RanLast),
                                              Builder.getInt32(0)));
    } else if ((Name == "__kmpc_barrier" || Name == "__kmpc_cancel_barrier") &&
               (In.Level != 1 || In.IsWhole)) {
      if (In.Level == 1)
        giveRole(Draft::call(Builder, markers::Barrier, Builder.getVoidTy(),
                             {Draft::threads(Builder), Builder.getInt1(isExplicit(*Call))}),
                 Role::Barrier);
      replaceCall(*Call, Builder.getInt32(0));
    } else if (isCallOf(*Call, {"__kmpc_target_deinit", "__kmpc_for_static_fini",
                                "__kmpc_distribute_static_fini", "__kmpc_end_single",
                                "__kmpc_end_master", "__kmpc_end_masked"})) {
      replaceCall(*Call);
    }
  }
  Kernel.simplify();
}

void checkCalls(Draft &Kernel) {
  for (Instruction &I : instructions(Kernel.F)) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (isa<CallBase>(I) && !Call)
      Kernel.refuse(I, "it handles exceptions, or jumps from assembly code");
    if (!Call || roleOf(I) != Role::None || !Kernel.Reaches.State.from(*Call))
      continue;
    Kernel.NeedsState = true;
    const Scope &In = Kernel.scopeOf(I);
    if (Kernel.Reaches.Doacross.from(*Call))
      Kernel.refuse(I, "it has a doacross loop");
    else if ((In.Level == 0 || !In.IsParallel) && Kernel.Reaches.Level.from(*Call))
      Kernel.refuse(I,
                    nameOfCallee(*Call) + " needs the general runtime, outside a parallel region");
  }
}

} // namespace ferry::passes
