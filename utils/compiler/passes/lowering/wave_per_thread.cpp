#include "utils/compiler/passes/lowering/wave_per_thread.h"

#include "utils/compiler/passes/common/environment.h"
#include "utils/compiler/passes/common/parallel_calls.h"
#include "utils/compiler/passes/common/remarks.h"
#include "utils/compiler/passes/lowering/spinning.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace ferry::passes {
namespace {

/// The device runtime shifts a hardware thread's number right by what this gives.
constexpr StringRef LaneShift = "__ferry_device_lane_shift";

/// A wait in sequential code is for another team, unless a loop's iterations go to the lanes.
FunctionSet leadToWaitingLanes(Module &M, FunctionSet Waiting) {
  addCallers(Waiting);
  FunctionSet StartRegions, Found;
  if (Function *Start = M.getFunction(StartRegion))
    for (CallInst *Call : callsOf(*Start)) {
      StartRegions.insert(Call->getFunction());
      if (Waiting.contains(dyn_cast<Function>(Call->getArgOperand(RegionArgument::Body))))
        Found.insert(Call->getFunction());
    }
  addCallers(StartRegions);
  addCallers(Found);
  Found.insert_range(
      make_filter_range(Waiting, [&](Function *F) { return !StartRegions.contains(F); }));
  return Found;
}

Value *waveSize(IRBuilder<> &Builder) {
  return Builder.CreateIntrinsic(Intrinsic::amdgcn_wavefrontsize, {});
}

void retireOtherLanes(Function &Kernel) {
  IRBuilder<> Builder(&*Kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  const auto Variables =
      to_vector(make_pointer_range(make_filter_range(Kernel.getEntryBlock(), IsaPred<AllocaInst>)));
  Value *Id = Builder.CreateIntrinsic(Intrinsic::amdgcn_workitem_id_x, {});
  Value *Lane = Builder.CreateURem(Id, waveSize(Builder));
  ReplaceInstWithInst(SplitBlockAndInsertIfThen(Builder.CreateIsNotNull(Lane),
                                                Builder.GetInsertPoint(), /*Unreachable=*/true),
                      ReturnInst::Create(Kernel.getContext()));
  for (Instruction *Each : Variables)
    if (isa<Constant>(Each->getOperand(0)))
      Each->moveBefore(Kernel.getEntryBlock().begin());
}

/// Has \p Code name copies of the functions that ask for the shift, and adds those to it.
void useOwnCopies(FunctionSet &Code, const FunctionSet &AskForShift) {
  DenseMap<Function *, Function *> Copies;
  for (size_t Next = 0; Next < Code.size(); ++Next)
    for (Instruction &I : instructions(*Code[Next]))
      for (Use &Operand : I.operands()) {
        auto *Named = dyn_cast<Function>(Operand);
        if (!Named || Named->hasKernelCallingConv() || !AskForShift.contains(Named))
          continue;
        Function *&Copy = Copies[Named];
        if (ValueToValueMapTy Copied; !Copy) {
          Copy = CloneFunction(Named, Copied);
          Copy->setLinkage(GlobalValue::InternalLinkage);
          Code.insert(Copy);
        }
        Operand = Copy;
      }
}

/// A table of functions holds only the originals.
void refuseCallsThroughTables(const FunctionSet &Code, const FunctionSet &AskForShift) {
  const auto InTable = find_if(AskForShift, [](Function *F) {
    return !F->hasKernelCallingConv() && any_of(F->users(), [](const User *Each) {
      return isa<GlobalVariable>(Each) ||
             (isa<ConstantAggregate>(Each) && none_of(Each->users(), [](const User *List) {
                return List->getName().starts_with("llvm.");
              }));
    });
  });
  const auto Caller = find_if(
      Code, [](Function *F) { return F->hasFnAttribute("target-cpu") && callsThroughPointer(*F); });
  if (InTable != AskForShift.end() && Caller != Code.end())
    (*Caller)->getContext().emitError(
        placeOf(*Code.front(), {}) +
        ": threads of a kernel wait for one another in a loop or on a lock, and may call '" +
        demangle((*InTable)->getName()) +
        "' through a table of functions; on AMD GPUs, call it by name there");
}

} // namespace

bool markWaitingKernels(Module &M, FunctionAnalysisManager &Analyses) {
  for (Function *F : leadToWaitingLanes(M, functionsThatWait(M, Analyses))) {
    if (!F->hasKernelCallingConv() || !Environment::isOfRegion(*F))
      continue;
    Environment Settings(*F);
    Settings.set(Environment::MaxThreads,
                 std::min(Settings.blockLimit(), Environment::MaxBlockSize / warpSizeOf(*F)));
    F->addFnAttr(WarpPerThread);
    explain(*F, "each thread takes a whole wavefront",
            {"threads may wait for one another, in a loop or on a lock", {}});
  }
  return true;
}

bool giveThreadsWavefronts(Module &M) {
  Function *Shift = M.getFunction(LaneShift);
  if (!Shift)
    return false;
  FunctionSet Code, AskForShift;
  for (Function &Kernel : M)
    if (Kernel.hasFnAttribute(WarpPerThread)) {
      Kernel.removeFnAttr(WarpPerThread);
      Environment Settings(Kernel);
      const int64_t Threads =
          std::min(Settings.blockLimit(), Environment::MaxBlockSize / warpSizeOf(Kernel));
      Settings.limitBlock(Kernel, Threads * warpSizeOf(Kernel));
      Settings.set(Environment::MinThreads, 1);
      Settings.describe([](abi::LoweredKernel &Note) { Note.HasWarpPerThread = true; });
      retireOtherLanes(Kernel);
      Code.insert(&Kernel);
    }
  if (!Code.empty()) {
    addUsers(*Shift, AskForShift);
    addCallers(AskForShift);
    useOwnCopies(Code, AskForShift);
    refuseCallsThroughTables(Code, AskForShift);
  }
  for (CallInst *Call : callsOf(*Shift)) {
    IRBuilder<> Builder(Call);
    Call->replaceAllUsesWith(
        Code.contains(Call->getFunction())
            ? Builder.CreateBinaryIntrinsic(Intrinsic::cttz, waveSize(Builder), Builder.getTrue())
            : Builder.getInt32(0));
    Call->eraseFromParent();
  }
  return true;
}

} // namespace ferry::passes
