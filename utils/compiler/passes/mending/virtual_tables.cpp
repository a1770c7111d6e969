#include "utils/compiler/passes/mending/virtual_tables.h"

#include "utils/compiler/passes/common/exports.h"
#include "utils/compiler/passes/common/notes.h"
#include "utils/compiler/passes/mending/host_addresses.h"

#include <ferry/compiler_abi.h>

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace ferry::passes {
namespace {

constexpr StringRef Paired = "ferry-paired";

/// The constants that \p Roots lead to, without going through \p Barriers.
SetVector<Constant *> reachedFrom(SetVector<Constant *> Roots,
                                  const SmallPtrSetImpl<Constant *> &Barriers) {
  const auto AddOperands = [&](const User &From) {
    for (Value *Operand : From.operands())
      if (auto *Next = dyn_cast_or_null<Constant>(Operand); Next && !Barriers.contains(Next))
        Roots.insert(Next);
  };
  for (size_t Index = 0; Index < Roots.size(); ++Index) {
    Constant *Next = Roots[Index];
    AddOperands(*Next);
    if (auto *F = dyn_cast<Function>(Next))
      for (const Instruction &I : instructions(*F))
        AddOperands(I);
  }
  return Roots;
}

/// The declarations that \p M needs only by way of \p Tables.
SmallVector<GlobalObject *> neededOnlyBy(Module &M, const SmallPtrSetImpl<Constant *> &Tables) {
  if (Tables.empty())
    return {};
  const SetVector<Constant *> ForTables =
      reachedFrom({Tables.begin(), Tables.end()}, SmallPtrSet<Constant *, 1>());
  SetVector<Constant *> Others;
  for (GlobalValue &Each : M.global_values())
    if (!Each.isDeclaration() && !ForTables.contains(&Each))
      Others.insert(&Each);
  const SetVector<Constant *> ForOthers = reachedFrom(std::move(Others), Tables);

  SmallVector<GlobalObject *> Missing;
  for (Constant *Each : ForTables)
    if (auto *Needed = dyn_cast<GlobalObject>(Each); Needed && Needed->isDeclaration() &&
                                                     !ForOthers.contains(Needed) &&
                                                     !Needed->getName().starts_with("llvm."))
      Missing.push_back(Needed);
  return Missing;
}

/// NVIDIA's driver has these, and libdevice asks the code generator with the last.
bool isDefinedAfterLink(StringRef Name) {
  return is_contained({"vprintf", "malloc", "free", "__assertfail", "__nvvm_reflect"}, Name);
}

void defineAsTrap(Function &Missing) {
  Missing.setLinkage(GlobalValue::InternalLinkage);
  Missing.clearMetadata();
  Missing.setAttributes({});
  IRBuilder<> Builder(BasicBlock::Create(Missing.getContext(), "", &Missing));
  Builder.CreateIntrinsic(Intrinsic::trap, {});
  Builder.CreateUnreachable();
}

} // namespace

bool pairVirtualTables(Module &M) {
  SmallPtrSet<Constant *, 8> Exported;
  bool Changed = false;
  for (Function &Note : make_early_inc_range(M)) {
    StringRef Name = Note.getName();
    if (!Name.consume_front(notes::VirtualTable))
      continue;
    GlobalVariable *Table = M.getNamedGlobal(Name);
    Note.eraseFromParent();
    Changed = true;
    if (!Table || Table->isDeclarationForLinker())
      continue;
    if (!isDeviceCode(M)) {
      addEntry(*Table, exportedName(*Table), abi::FerryEntryKind, abi::VirtualTableEntry);
      continue;
    }
    exportFromImage(*Table);
    Table->setComdat(nullptr);
    Table->addAttribute(Paired);
    Exported.insert(Table);
  }
  // The host device's link has no passes, but it can leave weak symbols undefined.
  if (!M.getTargetTriple().isGPU())
    for (GlobalObject *Each : neededOnlyBy(M, Exported)) {
      Each->setLinkage(GlobalValue::ExternalWeakLinkage);
      Each->setVisibility(GlobalValue::DefaultVisibility);
      Each->setDSOLocal(false);
    }
  return Changed;
}

bool settleVirtualTables(Module &M) {
  const Function *LookUp = M.getFunction(FindDeviceTable);
  SmallPtrSet<Constant *, 8> Tables;
  for (GlobalVariable &Each : M.globals())
    if (Each.hasAttribute(Paired)) {
      Tables.insert(&Each);
      if (!LookUp || LookUp->use_empty())
        Each.setLinkage(GlobalValue::InternalLinkage);
    }
  for (GlobalObject *Each : neededOnlyBy(M, Tables))
    if (!isa<Function>(Each))
      Each->replaceAllUsesWith(Constant::getNullValue(Each->getType()));
    else if (!isDefinedAfterLink(Each->getName()))
      defineAsTrap(cast<Function>(*Each));
  return !Tables.empty();
}

bool hasPairedTables(const Module &M) {
  return any_of(M.globals(), [](const GlobalVariable &Each) {
    return Each.hasAttribute(Paired) && !Each.hasLocalLinkage();
  });
}

} // namespace ferry::passes
