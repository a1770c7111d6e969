#include "utils/compiler/passes/mending/returned_objects.h"

#include "utils/compiler/passes/common/remarks.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

using namespace llvm;

namespace ferry::passes {
namespace {

bool isOnStack(const Type &Pointer) {
  return Pointer.isPointerTy() && Pointer.getPointerAddressSpace() == AMDGPUAS::PRIVATE_ADDRESS;
}

FunctionType *withGenericResult(const FunctionType &Old) {
  SmallVector<Type *> Parameters(Old.params());
  Parameters.front() = PointerType::getUnqual(Old.getContext());
  return FunctionType::get(Old.getReturnType(), Parameters, Old.isVarArg());
}

void retype(Function &Old) {
  Function *New = Function::Create(withGenericResult(*Old.getFunctionType()), Old.getLinkage(),
                                   Old.getAddressSpace());
  Old.getParent()->getFunctionList().insert(Old.getIterator(), New);
  New->copyAttributesFrom(&Old);
  New->setComdat(Old.getComdat());
  New->copyMetadata(&Old, 0);
  New->takeName(&Old);
  New->splice(New->end(), &Old);
  for (auto [From, To] : zip(Old.args(), New->args()))
    if (!From.use_empty() || From.isUsedByMetadata())
      From.replaceAllUsesWith(IRBuilder<>(&*New->front().getFirstNonPHIOrDbgOrAlloca())
                                  .CreatePointerBitCastOrAddrSpaceCast(&To, From.getType()));
  Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
}

void retype(CallBase &Call) {
  Call.mutateFunctionType(withGenericResult(*Call.getFunctionType()));
  Call.setArgOperand(
      0, IRBuilder<>(&Call).CreatePointerBitCastOrAddrSpaceCast(
             Call.getArgOperand(0)->stripPointerCasts(), Call.getFunctionType()->getParamType(0)));
}

/// Has the accesses through \p Narrowed use \p Generic, from which it was cast.
void bypass(Instruction &Narrowed, Value &Generic) {
  for (Use &Each : make_early_inc_range(Narrowed.uses())) {
    auto *By = cast<Instruction>(Each.getUser());
    if (isa<AddrSpaceCastInst>(By) && By->getType() == Generic.getType()) {
      By->replaceAllUsesWith(&Generic);
    } else if (auto *Part = dyn_cast<GetElementPtrInst>(By)) {
      bypass(*Part, *IRBuilder<>(Part).CreateGEP(Part->getSourceElementType(), &Generic,
                                                 SmallVector<Value *>(Part->indices()), "",
                                                 Part->getNoWrapFlags()));
    } else if (isa<LoadInst>(By) ||
               (isa<StoreInst>(By) && Each.getOperandNo() == StoreInst::getPointerOperandIndex())) {
      Each.set(&Generic);
    } else if (auto *Copy = dyn_cast<MemIntrinsic>(By)) {
      Each.set(&Generic);
      SmallVector<Type *> Types{Copy->getRawDest()->getType(), Copy->getLength()->getType()};
      if (isa<MemTransferInst>(Copy))
        Types.insert(Types.begin() + 1, Copy->getArgOperand(1)->getType());
      Copy->setCalledFunction(
          Intrinsic::getOrInsertDeclaration(By->getModule(), Copy->getIntrinsicID(), Types));
    }
  }
}

} // namespace

bool returnObjectsAnywhere(Module &M) {
  for (Function &F : make_early_inc_range(M))
    if (F.hasParamAttribute(0, Attribute::StructRet) && isOnStack(*F.getArg(0)->getType()))
      retype(F);
  for (Function &F : M) {
    SmallVector<AddrSpaceCastInst *> Casts;
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->hasStructRetAttr() && isOnStack(*Call->getArgOperand(0)->getType()))
        retype(*Call);
      else if (auto *Cast = dyn_cast<AddrSpaceCastInst>(&I); Cast && isOnStack(*Cast->getType()))
        Casts.push_back(Cast);
    for (AddrSpaceCastInst *Cast : Casts)
      bypass(*Cast, *Cast->getPointerOperand());
  }
  return true;
}

bool requireSameReturns(Module &M) {
  for (Function &F : M)
    for (const User *Each : F.users())
      if (const auto *Call = dyn_cast<CallBase>(Each);
          Call && Call->getCalledOperand() == &F && F.hasParamAttribute(0, Attribute::StructRet) &&
          Call->hasStructRetAttr() && Call->getArgOperand(0)->getType() != F.getArg(0)->getType())
        stopLink("'" + demangle(F.getName()) +
                 "' or its caller was compiled by an older Ferry, or without its plugins; compile "
                 "both files again with this Ferry");
  return false;
}

} // namespace ferry::passes
