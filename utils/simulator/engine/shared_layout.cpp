#include "utils/simulator/engine/shared_layout.h"

#include "utils/simulator/engine/service_calls.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace ferry::sim {

SharedLayout layOutSharedMemory(Module &M) {
  const DataLayout &Layout = M.getDataLayout();
  SharedLayout Shared;
  bool HasDynamic = false;
  for (GlobalVariable &G : M.globals()) {
    if (G.getAddressSpace() != SharedAddressSpace)
      continue;
    if (std::optional<ConstantRange> Fixed = G.getAbsoluteSymbolRange()) {
      G.replaceAllUsesWith(ConstantExpr::getIntToPtr(
          ConstantInt::get(M.getContext(), Fixed->getLower()), G.getType()));
    } else if (G.isDeclaration()) {
      Shared.Offsets[&G] = SharedLayout::Dynamic;
      HasDynamic = true;
    } else if (!isNarrowPointer(G.getType(), Layout)) {
      Shared.Offsets[&G] = Shared.Bytes = alignTo(Shared.Bytes, Layout.getPreferredAlign(&G));
      Shared.Bytes += Layout.getTypeAllocSize(G.getValueType()).getFixedValue();
    } else {
      Shared.Offsets[&G] = SharedLayout::Missing;
    }
  }
  if (HasDynamic)
    Shared.Bytes = alignTo(Shared.Bytes, 1024);
  return Shared;
}

void expandNarrowCasts(Module &M) {
  const DataLayout &Layout = M.getDataLayout();
  // Initial values can hold only the null pointer.
  for (unsigned Space : {SharedAddressSpace, LocalAddressSpace})
    if (auto *T = PointerType::get(M.getContext(), Space); isNarrowPointer(T, Layout))
      ConstantExpr::getAddrSpaceCast(Constant::getNullValue(PointerType::get(M.getContext(), 0)), T)
          ->replaceAllUsesWith(
              ConstantExpr::getIntToPtr(Constant::getAllOnesValue(Layout.getIntPtrType(T)), T));

  SetVector<Constant *> Seen;
  auto NoteOperands = [&](User &U) {
    for (Value *Operand : U.operands())
      if (isa<ConstantExpr, ConstantAggregate>(Operand))
        Seen.insert(cast<Constant>(Operand));
  };
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      NoteOperands(I);
  SmallVector<Constant *> Casts;
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    Constant *C = Seen[Next];
    NoteOperands(*C);
    if (isa<AddrSpaceCastOperator>(C) && (isNarrowPointer(C->getType(), Layout) ||
                                          isNarrowPointer(C->getOperand(0)->getType(), Layout)))
      Casts.push_back(C);
  }
  convertUsersOfConstantsToInstructions(Casts, nullptr, /*RemoveDeadConstants=*/false,
                                        /*IncludeSelf=*/true);
}

} // namespace ferry::sim
