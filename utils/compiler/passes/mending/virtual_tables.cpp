#include "utils/compiler/passes/mending/virtual_tables.h"

#include "utils/compiler/passes/exports.h"
#include "utils/compiler/passes/mending/host_addresses.h"
#include "utils/compiler/passes/notes.h"

#include <ferry/compiler_abi.h>

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace ferry::passes {
namespace {

constexpr StringRef Paired = "ferry-paired", Optional = "ferry-optional";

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

/// Makes weak the declarations that the file needs only by way of \p Tables.
void makeNeedsOptional(Module &M, const SmallPtrSetImpl<Constant *> &Tables) {
  const SetVector<Constant *> ForTables =
      reachedFrom({Tables.begin(), Tables.end()}, SmallPtrSet<Constant *, 1>());
  SetVector<Constant *> Others;
  for (GlobalValue &Each : M.global_values())
    if (!Each.isDeclaration() && !ForTables.contains(&Each))
      Others.insert(&Each);
  const SetVector<Constant *> ForOthers = reachedFrom(std::move(Others), Tables);

  for (Constant *Each : ForTables) {
    auto *Needed = dyn_cast<GlobalObject>(Each);
    if (!Needed || !Needed->isDeclaration() || !Needed->hasExternalLinkage() ||
        ForOthers.contains(Needed) || Needed->getName().starts_with("llvm.") ||
        // The driver and the vendors' libraries define these, after the link.
        is_contained({"vprintf", "malloc", "free"}, Needed->getName()) ||
        Needed->getName().starts_with("__nv") || Needed->getName().starts_with("__oc"))
      continue;
    Needed->setLinkage(GlobalValue::ExternalWeakLinkage);
    Needed->setVisibility(GlobalValue::DefaultVisibility);
    Needed->setDSOLocal(false);
    Needed->setMetadata(Optional, MDNode::get(M.getContext(), {}));
  }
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
  if (!Exported.empty())
    makeNeedsOptional(M, Exported);
  return Changed;
}

bool settleVirtualTables(Module &M) {
  const Function *LookUp = M.getFunction(FindDeviceTable);
  for (GlobalVariable &Each : M.globals())
    if (Each.hasAttribute(Paired) && (!LookUp || LookUp->use_empty()))
      Each.setLinkage(GlobalValue::InternalLinkage);
  for (GlobalObject &Each : M.global_objects()) {
    if (!Each.hasExternalWeakLinkage() || !Each.hasMetadata(Optional))
      continue;
    if (auto *F = dyn_cast<Function>(&Each))
      defineAsTrap(*F);
    else
      Each.replaceAllUsesWith(Constant::getNullValue(Each.getType()));
  }
  return true;
}

bool hasPairedTables(const Module &M) {
  return any_of(M.globals(), [](const GlobalVariable &Each) {
    return Each.hasAttribute(Paired) && !Each.hasLocalLinkage();
  });
}

} // namespace ferry::passes
