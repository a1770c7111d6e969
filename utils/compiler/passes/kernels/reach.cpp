#include "utils/compiler/passes/kernels/reach.h"

#include "utils/compiler/passes/kernels/freezing.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Support/NVPTXAddrSpace.h>

using namespace llvm;

namespace ferry::passes {
namespace {

FunctionSet functionsWhere(Module &M, function_ref<bool(const Function &)> Holds) {
  FunctionSet Found;
  for (Function &F : M)
    if (Holds(F))
      Found.insert(&F);
  return Found;
}

bool usesLanes(const Function &F) {
  const StringRef Name = F.getName();
  if (F.isIntrinsic())
    return F.isConvergent() || Name.contains("sreg.tid") || Name.contains("sreg.lane") ||
           Name.contains("sreg.warpid") || Name.contains("workitem") || Name.contains("mbcnt");
  return any_of(instructions(F), [](const Instruction &I) {
    const auto *Call = dyn_cast<CallInst>(&I);
    return Call && Call->isInlineAsm() && Call->mayHaveSideEffects();
  });
}

bool hasAtomics(const Function &F) {
  return any_of(instructions(F),
                [](const Instruction &I) { return I.isAtomic() || I.isVolatile(); });
}

} // namespace

Leads::Leads(FunctionSet Ends) : Found(std::move(Ends)) {
  addCallers(Found);
  ByPointer = any_of(Found, [](const Function *F) { return !F->isIntrinsic() && escapes(*F); });
}

bool Leads::from(const CallBase &Call) const {
  return (Call.isIndirectCall() && ByPointer) || any_of(Call.operands(), [&](const Value *Operand) {
           return isa<Function>(Operand) && from(*cast<Function>(Operand));
         });
}

Reach::Reach(Module &M)
    : OpenMp(
          functionsWhere(M, [](const Function &F) { return isOpenMpRuntime(F) || isFrozen(F); })),
      State(usersOfTeamState(M)), Level(usersOfTeamState(M, "Levels")),
      Lanes(functionsWhere(M, usesLanes)), Atomics(functionsWhere(M, hasAtomics)),
      Doacross(functionsWhere(
          M, [](const Function &F) { return F.getName() == "__kmpc_doacross_init"; })),
      OwnState(usersOfTeamState(M)) {}

FunctionSet usersOfTeamState(Module &M, StringRef Part) {
  FunctionSet Found;
  for (GlobalVariable &Variable : M.globals())
    if (Variable.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED && // AMD's number too.
        Variable.getName().starts_with("_ZN5ferry6device") && Variable.getName().contains(Part))
      addUsers(Variable, Found);
  return Found;
}

bool isOpenMpRuntime(const Function &F) {
  const StringRef Name = F.getName();
  const bool IsCLibrary = Name == "__ferry_malloc" || Name == "__ferry_free" ||
                          Name.starts_with("__ferry_math_") || Name.starts_with("__ferry_fortran_");
  return Name.starts_with("__kmpc_") || Name.starts_with("omp_") ||
         (Name.starts_with("__ferry_") && !Name.starts_with("__ferry_device_") && !IsCLibrary);
}

} // namespace ferry::passes
