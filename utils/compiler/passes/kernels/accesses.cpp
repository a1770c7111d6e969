#include "utils/compiler/passes/kernels/accesses.h"

#include "utils/compiler/passes/kernels/team_variables.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace ferry::passes {

AccessMap::AccessMap(Draft &Kernel, const InstructionSet &ByLeader)
    : Kernel(Kernel), ByLeader(ByLeader), ByType(Kernel.analyze<TargetLibraryAnalysis>()) {
  ByType.addAAResult(Kernel.Analyses.getResult<TypeBasedAA>(Kernel.F));
}

void AccessMap::add(const Instruction &I, Accesses &Found) const {
  if (!I.mayReadOrWriteMemory() || isa<AssumeInst, NoAliasScopeDeclInst, LifetimeIntrinsic>(I))
    return;
  const bool IsLeaders = ByLeader.contains(&I) || Kernel.scopeOf(I).By == Runner::Leader;
  const auto Through = [&](const Value *Address, bool Writes, MDNode *TypeTag = nullptr) {
    for (const Value *Object : objectsBehind(*Address)) {
      const auto *Variable = dyn_cast<GlobalVariable>(Object);
      if (!isa<AllocaInst>(Object) && !(Variable && Variable->isConstant()))
        Found.insert({isIdentifiedObject(Object) ? Object : nullptr, TypeTag, Writes, IsLeaders});
    }
  };
  const auto *Call = dyn_cast<CallBase>(&I);
  if (roleOf(I) == Role::Publish || roleOf(I) == Role::Fold) {
    Through(Call->getArgOperand(0), roleOf(I) == Role::Publish);
  } else if (roleOf(I) != Role::None) {
    return;
  } else if (Call) {
    const MemoryEffects Elsewhere = Call->getMemoryEffects().getWithoutLoc(IRMemLocation::ArgMem);
    if (!Elsewhere.doesNotAccessMemory())
      Found.insert({nullptr, nullptr, !Elsewhere.onlyReadsMemory(), IsLeaders});
    for (const Use &Each : Call->args())
      if (Each->getType()->isPointerTy() && !Call->doesNotAccessMemory(Each.getOperandNo()))
        Through(Each, !Call->onlyReadsMemory() && !Call->onlyReadsMemory(Each.getOperandNo()));
  } else {
    // An atomic may tell other teams that all the team's earlier work is done.
    if (I.isAtomic() || I.isVolatile())
      Found.insert({nullptr, nullptr, true, IsLeaders});
    if (const auto Place = MemoryLocation::getOrNone(&I))
      Through(Place->Ptr, I.mayWriteToMemory(), Place->AATags.TBAA);
  }
}

bool AccessMap::mayOverlap(const Access &A, const Access &B) {
  if (A.Object && B.Object
          ? A.Object != B.Object
          : (A.Object && isScratch(*A.Object)) || (B.Object && isScratch(*B.Object)))
    return false;
  const auto Typed = [&](MDNode *Tag) {
    AAMDNodes Tags;
    Tags.TBAA = Tag;
    return MemoryLocation::getBeforeOrAfter(Kernel.F.getArg(0), Tags);
  };
  return !ByType.isNoAlias(Typed(A.TypeTag), Typed(B.TypeTag));
}

bool AccessMap::conflict(const Accesses &Earlier, const Accesses &Later) {
  return any_of(Earlier, [&](const Access &A) {
    return any_of(Later, [&](const Access &B) {
      return (A.Writes || B.Writes) && !(A.IsLeaders && B.IsLeaders) && mayOverlap(A, B);
    });
  });
}

} // namespace ferry::passes
