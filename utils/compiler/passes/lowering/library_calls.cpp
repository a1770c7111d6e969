#include "utils/compiler/passes/lowering/library_calls.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

using namespace llvm;

namespace ferry::passes {
namespace {

constexpr StringRef Prefix = "__ferry_math_";

/// The libraries, and clang's variants that call them, use only what the back end can do.
bool isOutsideLibrary(const Use &Call) {
  const StringRef Caller = cast<Instruction>(Call.getUser())->getFunction()->getName();
  return !Caller.starts_with("__ocml") && !Caller.starts_with("__nv_") &&
         !Caller.starts_with(Prefix) && !Caller.contains("$ompvariant");
}

Function *standInFor(Function &F) {
  StringRef Name = F.getName();
  const bool IsFloat = Name.consume_front("llvm.") && Name.ends_with(".f32");
  // Every GPU has exact instructions for these.
  if (F.getIntrinsicID() == Intrinsic::sqrt || F.getIntrinsicID() == Intrinsic::fabs)
    return nullptr;
  Function *Found =
      F.getParent()->getFunction((Prefix + Name.split('.').first + (IsFloat ? "f" : "")).str());
  return Found && Found->getFunctionType() == F.getFunctionType() ? Found : nullptr;
}

} // namespace

bool renameHeapFunctions(Module &M) {
  for (const StringRef Name : {"malloc", "free"})
    if (Function *F = M.getFunction(Name))
      F->setName("__ferry_" + Name);
  return true;
}

bool useMathStandIns(Module &M) {
  const auto IsStandIn = [](const Function &F) { return F.getName().starts_with(Prefix); };
  if (none_of(M, IsStandIn))
    return false;
  for (Function &F : make_filter_range(M, IsStandIn))
    F.setLinkage(GlobalValue::InternalLinkage);
  SmallVector<std::pair<Function *, Function *>> Named;
  for (Function &F : M) {
    Function *StandIn = F.isDeclaration() ? standInFor(F) : nullptr;
    if (StandIn && F.isIntrinsic())
      F.replaceUsesWithIf(StandIn, isOutsideLibrary);
    else if (StandIn)
      Named.emplace_back(&F, StandIn);
  }
  // A definition in another of the program's files wins.
  for (const auto [Declared, StandIn] : Named) {
    Declared->replaceAllUsesWith(StandIn);
    StandIn->takeName(Declared);
    StandIn->setLinkage(GlobalValue::LinkOnceAnyLinkage);
    StandIn->setVisibility(GlobalValue::HiddenVisibility);
  }
  ModuleAnalysisManager Unused;
  GlobalDCEPass().run(M, Unused);
  return true;
}

bool requireRocmLibraries(Module &M) {
  for (const Function &F : M) {
    if (!F.isDeclaration() || F.use_empty() || !F.getName().starts_with("__ocml_"))
      continue;
    M.getContext().emitError(
        "a kernel's math calls " + F.getName() +
        ", but was compiled without ROCm's device libraries; install ROCm or conda-forge's "
        "rocm-device-libs, in a version that supports this GPU, and compile again with "
        "--rocm-path=DIR");
    break;
  }
  return false;
}

bool dropInlineVprintf(Module &M) {
  Function *Print = M.getFunction("vprintf");
  if (!Print || !Print->hasAvailableExternallyLinkage())
    return false;
  Print->deleteBody();
  return true;
}

} // namespace ferry::passes
