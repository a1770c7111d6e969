#include "utils/simulator/engine/shared_layout.h"

#include "utils/simulator/engine/service_calls.h"
#include "utils/simulator/engine/settings.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace ferry::sim {
namespace {

/// Gives what to add to an offset to go through the new view: 0 if there is none.
uint32_t addView(SharedLayout &Shared, uint32_t Begin, uint32_t Bytes, StringRef Symbol = "") {
  if (!settings().Checks || Shared.Views.size() + 1 == SharedView::MostStatic)
    return 0;
  Shared.Views.push_back({Begin, Bytes, demangle(Symbol)});
  return Shared.Views.size() << SharedView::Shift;
}

/// AMD's linker gathers variables as the members of a struct, and keeps none of their names.
void replaceByAddress(GlobalVariable &G, uint32_t Address, SharedLayout &Shared) {
  const DataLayout &Layout = G.getDataLayout();
  auto *Gathered =
      G.getName().starts_with("llvm.") ? dyn_cast<StructType>(G.getValueType()) : nullptr;
  SmallVector<Constant *> Members;
  for (unsigned Index = 0; Index < (Gathered ? Gathered->getNumElements() : 1); ++Index) {
    uint32_t Begin =
        Address +
        (Gathered ? Layout.getStructLayout(Gathered)->getElementOffset(Index).getFixedValue() : 0);
    Type *Member = Gathered ? Gathered->getElementType(Index) : G.getValueType();
    Members.push_back(ConstantExpr::getIntToPtr(
        ConstantInt::get(Layout.getIndexType(G.getType()),
                         Begin + addView(Shared, Begin, Layout.getTypeAllocSize(Member))),
        G.getType()));
  }
  for (User *U : SmallVector<User *>(G.users())) {
    auto *Member = dyn_cast<GEPOperator>(U);
    APInt Offset(Layout.getIndexTypeSizeInBits(G.getType()), 0);
    if (!Gathered || !Member)
      continue;
    if (Member->getNumIndices() == 2 && Member->getSourceElementType() == Gathered)
      Member->replaceAllUsesWith(Members[cast<ConstantInt>(Member->getOperand(2))->getZExtValue()]);
    else if (Member->accumulateConstantOffset(Layout, Offset) &&
             Offset.uge(Layout.getTypeAllocSize(Gathered->getElementType(0))))
      // Folded into bytes, it no longer says whose address it is, so it gets no view.
      Member->replaceAllUsesWith(ConstantExpr::getIntToPtr(
          ConstantInt::get(G.getContext(), Offset + Address), G.getType()));
  }
  G.replaceAllUsesWith(Members.front());
}

} // namespace

SharedLayout layOutSharedMemory(Module &M) {
  const DataLayout &Layout = M.getDataLayout();
  SharedLayout Shared;
  bool HasDynamic = false;
  for (GlobalVariable &G : M.globals()) {
    if (G.getAddressSpace() != SharedAddressSpace)
      continue;
    if (std::optional<ConstantRange> Fixed = G.getAbsoluteSymbolRange()) {
      replaceByAddress(G, Fixed->getLower().getZExtValue(), Shared);
    } else if (G.isDeclaration()) {
      Shared.Offsets[&G] = SharedLayout::Dynamic;
      HasDynamic = true;
    } else if (!isNarrowPointer(G.getType(), Layout)) {
      const uint32_t Begin = alignTo(Shared.Bytes, Layout.getPreferredAlign(&G));
      const uint32_t Bytes = Layout.getTypeAllocSize(G.getValueType());
      Shared.Offsets[&G] = Begin + addView(Shared, Begin, Bytes, G.getName());
      Shared.Bytes = Begin + Bytes;
    } else {
      Shared.Offsets[&G] = SharedLayout::Missing;
    }
  }
  if (HasDynamic) {
    Shared.Bytes = alignTo(Shared.Bytes, 1024);
    Shared.DynamicView = addView(Shared, SharedView::Dynamic, 0);
  }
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
