#include "utils/compiler/passes/common/exports.h"

#include "utils/compiler/passes/common/notes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Frontend/Offloading/Utility.h>

using namespace llvm;

namespace ferry::passes {

StringRef unitOf(const Module &M) {
  for (const Function &Each : M)
    if (StringRef Name = Each.getName(); Name.consume_front(notes::Unit))
      return Name;
  return {};
}

bool dropUnitNotes(Module &M) {
  for (Function &Each : make_early_inc_range(M))
    if (Each.getName().starts_with(notes::FromHost))
      Each.eraseFromParent();
  return true;
}

bool isDeviceCode(const Module &M) {
  return M.getTargetTriple().isGPU() || M.getModuleFlag("openmp-device");
}

std::string exportedName(const GlobalVariable &Variable) {
  std::string Name = Variable.getName().str();
  if (!Variable.hasLocalLinkage())
    return Name;
  // PTX allows no dot in a name.
  std::ranges::replace(Name, '.', '_');
  return Name + "__" + unitOf(*Variable.getParent()).str();
}

void exportFromImage(GlobalVariable &Variable) {
  Variable.setName(exportedName(Variable));
  if (Variable.isDiscardableIfUnused())
    Variable.setLinkage(Variable.isConstant() || !Variable.hasLocalLinkage()
                            ? GlobalValue::WeakODRLinkage
                            : GlobalValue::ExternalLinkage);
  Variable.setVisibility(GlobalValue::ProtectedVisibility);
  Variable.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
}

bool isRegionsKernel(const Function &F) {
  return F.hasKernelCallingConv() && F.getName().starts_with("__omp_offloading_");
}

SmallVector<StringRef> linesInName(StringRef Name) {
  SmallVector<StringRef> Lines;
  for (size_t At = Name.find("_l"); At != StringRef::npos; At = Name.find("_l", At + 1))
    Lines.push_back(Name.drop_front(At + 2).take_while(isDigit));
  return Lines;
}

void publishNote(Function &Kernel, StringRef Suffix, Constant *Value) {
  // Both vendors' global memory.
  constexpr unsigned AddressSpace = 1;
  auto *Note = new GlobalVariable(*Kernel.getParent(), Value->getType(), /*isConstant=*/true,
                                  GlobalValue::WeakODRLinkage, Value, Kernel.getName() + Suffix,
                                  nullptr, GlobalValue::NotThreadLocal, AddressSpace);
  Note->setVisibility(GlobalValue::ProtectedVisibility);
}

void addEntry(GlobalVariable &Host, StringRef Name, uint16_t Kind, uint32_t Flags) {
  Module &M = *Host.getParent();
  Host.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  offloading::emitOffloadingEntry(M, static_cast<object::OffloadKind>(Kind), &Host, Name,
                                  M.getDataLayout().getTypeAllocSize(Host.getValueType()), Flags,
                                  /*Data=*/0);
}

bool takeNote(Module &M, StringRef Name) {
  Function *Note = M.getFunction(Name);
  if (Note)
    Note->eraseFromParent();
  return Note;
}

} // namespace ferry::passes
