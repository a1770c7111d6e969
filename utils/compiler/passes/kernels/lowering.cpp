#include "utils/compiler/passes/kernels/lowering.h"

#include "utils/compiler/passes/kernels/freezing.h"
#include "utils/compiler/passes/kernels/general_kernels.h"
#include "utils/compiler/passes/kernels/steps.h"

#include <ferry/device_abi.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace ferry::passes {
namespace {

void mergeDuplicates(Draft &Kernel) { Kernel.mergeDuplicates(); }

constexpr void (*Steps[])(Draft &) = {
    inlineConstructs, replicateVariables, sizeRegions, answerQueries, replicateVariables,
    // Merging stores would hide from this step which of them are the program's.
    deferReductions, mergeDuplicates, dealLoops, replicateVariables, mergeDuplicates, dealLaneLoops,
    lowerReductions, replicateVariables, shareVariables, checkCalls, guardEffects, finishCode};

void tellHost(Draft &Kernel) {
  using abi::KernelShape;
  const KernelShape Shape = Kernel.Shape;
  Environment &Settings = Kernel.Settings;
  // To any host, the mode says whether the trip count is of threads or of teams.
  const bool CountsThreads = Shape == KernelShape::Flat || Kernel.team().By == Runner::Threads;
  Settings.set(Environment::Mode, CountsThreads ? abi::Spmd : abi::GenericSpmd);
  Settings.set(Environment::UsesStateMachine, 0);
  Settings.set(Environment::RecordBytes, Kernel.RecordBytes);
  if (Kernel.BlockLimit != Settings.blockLimit()) {
    Settings.set(Environment::MinThreads, Kernel.BlockLimit);
    Settings.limitBlock(Kernel.F, Kernel.BlockLimit);
  } else if (Shape == KernelShape::Serial && !Kernel.AsksLimit && !Kernel.NeedsState) {
    Settings.set(Environment::MinThreads, 1);
    Settings.limitBlock(Kernel.F, 1);
  }

  Settings.describe([&](abi::LoweredKernel &Note) {
    Note = {Shape, !Kernel.F.getArg(0)->use_empty(), Kernel.HasFlatLoop && Kernel.IsLight, false};
  });
}

/// Returns whether it could. If so, \p Original has lost its name and its uses.
bool lower(Function &Original, const Reach &Reaches, FunctionAnalysisManager &Analyses) {
  ValueToValueMapTy Copied;
  Function *Copy = CloneFunction(&Original, Copied);
  thaw(*Copy);
  bool IsLowered = false;
  {
    Draft Kernel(*Copy, Original, Reaches, Analyses);
    IsLowered = all_of(Steps, [&](auto Step) {
      Step(Kernel);
      return !Kernel.Refused;
    });
    if (IsLowered) {
      tellHost(Kernel);
      for (const Remark &Each : Kernel.Remarks)
        explain(Original, "the loop runs on one lane of each team", Each);
    } else if (Kernel.Refused) {
      explain(Original, "the kernel stays on the general runtime", *Kernel.Refused);
    }
  }
  Analyses.clear(*Copy, "");
  if (IsLowered) {
    Copy->takeName(&Original);
    Copy->setComdat(Original.getComdat());
    Original.replaceAllUsesWith(Copy);
  } else {
    Copy->eraseFromParent();
  }
  return IsLowered;
}

} // namespace

bool lowerKernels(Module &M, FunctionAnalysisManager &Analyses) {
  const Reach Reaches(M);
  // They go last, because a new function could take the address of one that Reaches holds.
  SmallVector<Function *> Replaced;
  for (Function *Kernel : to_vector(make_pointer_range(M))) {
    if (!Kernel->hasKernelCallingConv() || !Environment::isOfRegion(*Kernel))
      continue;
    if (!isFrozen(*Kernel))
      explain(*Kernel, "the kernel stays on the general runtime",
              {"it is compiled without optimization, or with --general-runtime", {}});
    if (isFrozen(*Kernel) && lower(*Kernel, Reaches, Analyses))
      Replaced.push_back(Kernel);
    else
      keepGeneral(*Kernel);
  }
  for (Function *Original : Replaced) {
    Analyses.clear(*Original, "");
    Original->eraseFromParent();
  }
  for (Function &F : M)
    if (isFrozen(F))
      thaw(F);
  return true;
}

bool dropSmallBlockBound(Function &F) {
  constexpr int64_t AlwaysFits = 256;
  if (!Environment::isOfRegion(F) || F.hasFnAttribute("nvvm.minctasm") ||
      Environment(F).blockLimit() > AlwaysFits)
    return false;
  F.removeFnAttr("nvvm.maxntid");
  return true;
}

} // namespace ferry::passes
