#include "utils/compiler/passes/kernels/freezing.h"

#include "utils/compiler/passes/common/calls.h"
#include "utils/compiler/passes/common/notes.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/CommandLine.h>

using namespace llvm;

namespace ferry::passes {
namespace {

cl::opt<bool> KeepsGeneralRuntime("ferry-general-runtime", cl::desc("Lower no kernel"));

/// Its value is the function's own attribute for the inliner, if it had one.
constexpr StringRef Frozen = "ferry-frozen";

bool startsConstruct(const CallInst &Call) {
  const StringRef Name = Call.getCalledOperand()->getName();
  return Name.starts_with("__kmpc_") &&
         (Name.contains("target_init") || Name.contains("parallel_60") ||
          Name.contains("_static_") || Name.contains("_reduce_nowait"));
}

bool hasSimdLoop(const Function &F) {
  return any_of(F, [](const BasicBlock &Block) {
    MDNode *Id = Block.getTerminator()->getMetadata(LLVMContext::MD_loop);
    return findOptionMDForLoopID(Id, "llvm.loop.parallel_accesses") ||
           findOptionMDForLoopID(Id, notes::SimdWidth);
  });
}

void freeze(Function &F) {
  if (F.isDeclaration() || F.hasOptNone())
    return;
  const bool AlwaysInlines = F.hasFnAttribute(Attribute::AlwaysInline);
  F.addFnAttr(Frozen, AlwaysInlines                           ? "alwaysinline"
                      : F.hasFnAttribute(Attribute::NoInline) ? "noinline"
                                                              : "");
  for (const auto Kind : {Attribute::AlwaysInline, Attribute::OptimizeForSize, Attribute::MinSize})
    F.removeFnAttr(Kind);
  F.addFnAttr(Attribute::OptimizeNone);
  F.addFnAttr(Attribute::NoInline);
}

} // namespace

bool freezeConstructs(Module &M) {
  if (KeepsGeneralRuntime)
    return false;
  for (Function &F : M) {
    const StringRef Name = F.getName();
    if (Name.starts_with("__omp_offloading_") || Name.contains("reduction_func") || hasSimdLoop(F))
      freeze(F);
    for (CallInst *Call : callsIn(F, "__kmpc_")) {
      if (!startsConstruct(*Call))
        continue;
      freeze(F);
      for (Value *Argument : Call->args())
        if (auto *Callback = dyn_cast<Function>(Argument))
          freeze(*Callback);
    }
  }
  return true;
}

bool isFrozen(const Function &F) { return F.hasFnAttribute(Frozen); }

void thaw(Function &F) {
  const StringRef Own = F.getFnAttribute(Frozen).getValueAsString();
  F.removeFnAttr(Attribute::OptimizeNone);
  F.removeFnAttr(Attribute::NoInline);
  if (!Own.empty())
    F.addFnAttr(Attribute::getAttrKindFromName(Own));
  F.removeFnAttr(Frozen);
}

bool turnOffOpenMpOptimizer(Module &M) {
  NamedMDNode *Flags = M.getModuleFlagsMetadata();
  if (!M.getModuleFlag("openmp"))
    return false;
  const SmallVector<MDNode *> All(Flags->operands());
  Flags->clearOperands();
  for (MDNode *Flag : All)
    if (cast<MDString>(Flag->getOperand(1))->getString() != "openmp")
      Flags->addOperand(Flag);
  return true;
}

} // namespace ferry::passes
