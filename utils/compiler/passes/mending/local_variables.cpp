#include "utils/compiler/passes/mending/local_variables.h"

#include "utils/compiler/passes/common/exports.h"

#include <llvm/IR/Constants.h>
#include <llvm/Object/OffloadBinary.h>

using namespace llvm;

namespace ferry::passes {
namespace {

uint64_t numberAt(const MDNode &Entry, unsigned Index) {
  return mdconst::extract<ConstantInt>(Entry.getOperand(Index))->getZExtValue();
}

/// The variable of an entry {1, name, flags, order} whose clause is `to` or `enter`, or else null.
GlobalVariable *variableOf(Module &M, const MDNode &Entry) {
  constexpr uint64_t VariableEntry = 1, To = 0, Enter = 2;
  if (numberAt(Entry, 0) != VariableEntry || !is_contained({To, Enter}, numberAt(Entry, 2)))
    return nullptr;
  const StringRef Name = cast<MDString>(Entry.getOperand(1))->getString();
  // Clang adds such a pointer only to keep the variable itself in the image.
  return Name.ends_with("$ref") || Name.ends_with(".ref") ? nullptr : M.getNamedGlobal(Name);
}

} // namespace

bool pairLocalVariables(Module &M) {
  // Each file lists its `requires` directives under this name, and a link might keep only one.
  if (GlobalVariable *Requirements = M.getNamedGlobal(".offloading.entry..requires"))
    Requirements->setName(Requirements->getName() + unitOf(M));
  const NamedMDNode *Entries = M.getNamedMetadata("omp_offload.info");
  if (!Entries || unitOf(M).empty())
    return true;
  for (const MDNode *Entry : Entries->operands()) {
    GlobalVariable *Variable = variableOf(M, *Entry);
    if (!Variable || Variable->isDeclaration() ||
        !(Variable->hasLocalLinkage() || Variable->hasHiddenVisibility()))
      continue;
    if (isDeviceCode(M))
      exportFromImage(*Variable);
    else if (!M.getDataLayout().getTypeAllocSize(Variable->getValueType()).isZero())
      addEntry(*Variable, exportedName(*Variable), object::OFK_OpenMP, /*Flags=*/0);
  }
  return true;
}

} // namespace ferry::passes
