#include "utils/compiler/passes/mending/optimizer_faults.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/NVPTXAddrSpace.h>

using namespace llvm;

namespace ferry::passes {
namespace {

bool makeGeneric(Use &Pointer) {
  const auto *Cast = dyn_cast<AddrSpaceCastInst>(Pointer.get());
  if (!Cast || Cast->getDestAddressSpace() != NVPTXAS::ADDRESS_SPACE_LOCAL ||
      isa<AllocaInst>(getUnderlyingObject(Cast)))
    return false;
  Pointer.set(Cast->getOperand(0));
  return true;
}

} // namespace

bool keepByValueAccessGeneric(Function &F) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    if (isa<LoadInst>(I))
      Changed |= makeGeneric(I.getOperandUse(LoadInst::getPointerOperandIndex()));
    else if (isa<StoreInst>(I))
      Changed |= makeGeneric(I.getOperandUse(StoreInst::getPointerOperandIndex()));
  }
  return Changed;
}

bool dropFullDebugInfo(Module &M) {
  const bool IsFull = any_of(M.debug_compile_units(), [](const DICompileUnit *Unit) {
    return Unit->getEmissionKind() != DICompileUnit::DebugDirectivesOnly;
  });
  return IsFull && StripDebugInfo(M);
}

bool unquoteFileNames(Module &M) {
  DebugInfoFinder Found;
  if (!M.debug_compile_units().empty())
    Found.processModule(M);
  const auto Unquote = [&](const DIScope *Scope) {
    DIFile *File = Scope->getFile();
    // The name and the folder.
    for (unsigned Part = 0; File && Part < 2; ++Part)
      if (const auto *Text = dyn_cast_or_null<MDString>(File->getOperand(Part));
          Text && Text->getString().contains('"')) {
        std::string Name = Text->getString().str();
        replace(Name, '"', '\'');
        File->replaceOperandWith(Part, MDString::get(M.getContext(), Name));
      }
  };
  for_each(Found.compile_units(), Unquote);
  for_each(Found.subprograms(), Unquote);
  for_each(Found.scopes(), Unquote);
  for_each(Found.types(), Unquote);
  return true;
}

bool dropAssemblyComments(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->isInlineAsm() && Call->use_empty())
      if (const StringRef Text = cast<InlineAsm>(Call->getCalledOperand())->getAsmString();
          Text.starts_with("#") && !Text.contains('\n'))
        Call->eraseFromParent();
  return true;
}

} // namespace ferry::passes
