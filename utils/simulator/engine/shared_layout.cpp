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
StructType *gatheredIn(const GlobalVariable &G) {
  return G.getName().starts_with("llvm.") ? dyn_cast<StructType>(G.getValueType()) : nullptr;
}

SharedLayout::Fixed placeAt(GlobalVariable &G, uint32_t Address, SharedLayout &Shared) {
  const DataLayout &Layout = G.getDataLayout();
  StructType *Gathered = gatheredIn(G);
  SmallVector<Constant *, 1> Members;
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
  return {Address, Members};
}

void replaceByAddress(GlobalVariable &G, const SharedLayout::Fixed &Place) {
  const DataLayout &Layout = G.getDataLayout();
  StructType *Gathered = gatheredIn(G);
  const auto &[Address, Members] = Place;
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
  // Not replaceAllUsesWith, which would hide the variable from the functions that are still unread.
  G.replaceUsesWithIf(Members.front(), [](Use &) { return true; });
}

void replaceNarrowNulls(Module &M) {
  const DataLayout &Layout = M.getDataLayout();
  for (unsigned Space : {SharedAddressSpace, LocalAddressSpace})
    if (auto *T = PointerType::get(M.getContext(), Space); isNarrowPointer(T, Layout))
      ConstantExpr::getAddrSpaceCast(Constant::getNullValue(PointerType::get(M.getContext(), 0)), T)
          ->replaceAllUsesWith(
              ConstantExpr::getIntToPtr(Constant::getAllOnesValue(Layout.getIntPtrType(T)), T));
}

} // namespace

SharedLayout layOutSharedMemory(Module &M) {
  const DataLayout &Layout = M.getDataLayout();
  // Initial values can hold no other narrow cast.
  replaceNarrowNulls(M);
  SharedLayout Shared;
  bool HasDynamic = false;
  for (GlobalVariable &G : M.globals()) {
    if (G.getAddressSpace() != SharedAddressSpace)
      continue;
    if (std::optional<ConstantRange> Fixed = G.getAbsoluteSymbolRange()) {
      Shared.Addresses[&G] = placeAt(G, Fixed->getLower().getZExtValue(), Shared);
      replaceByAddress(G, Shared.Addresses[&G]);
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

void exposeAddresses(Function &F, const SharedLayout &Shared) {
  const DataLayout &Layout = F.getDataLayout();
  replaceNarrowNulls(*F.getParent());
  SetVector<Constant *> Seen;
  auto NoteOperands = [&](User &U) {
    for (Value *Operand : U.operands())
      if (isa<ConstantExpr, ConstantAggregate, GlobalVariable>(Operand))
        Seen.insert(cast<Constant>(Operand));
  };
  for (Instruction &I : instructions(F))
    NoteOperands(I);
  SmallVector<Constant *> Addresses, Casts;
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    Constant *C = Seen[Next];
    if (isa<GlobalVariable>(C) || Operator::getOpcode(C) == Instruction::IntToPtr)
      Addresses.push_back(C);
    if (!isa<GlobalVariable>(C))
      NoteOperands(*C);
    if (isa<AddrSpaceCastOperator>(C) && (isNarrowPointer(C->getType(), Layout) ||
                                          isNarrowPointer(C->getOperand(0)->getType(), Layout)))
      Casts.push_back(C);
  }
  // The bitcode's reader keeps dead constants for the functions that are still unread.
  convertUsersOfConstantsToInstructions(Addresses, &F, /*RemoveDeadConstants=*/false);
  convertUsersOfConstantsToInstructions(Casts, &F, /*RemoveDeadConstants=*/false,
                                        /*IncludeSelf=*/true);
  erase_if(Addresses, [&](Constant *C) { return !Shared.Addresses.contains(C); });
  for (Constant *Each : Addresses)
    replaceByAddress(*cast<GlobalVariable>(Each), Shared.Addresses.at(Each));
}

} // namespace ferry::sim
