#include "utils/compiler/passes/exports.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Frontend/Offloading/Utility.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>

using namespace llvm;

namespace ferry::passes {
namespace {

/// Tells apart files of one name in different folders, and one file that is compiled twice.
uint64_t identityOfFile(const Module &M) {
  SmallString<256> Path(M.getSourceFileName());
  std::ignore = sys::fs::make_absolute(Path);
  uint64_t Hash = xxh3_64bits(Path);
  if (const NamedMDNode *Entries = M.getNamedMetadata("omp_offload.info"))
    for (const MDNode *Entry : Entries->operands())
      // A region's entry has the name of its function here. Only those are alike on both sides.
      if (const auto *Function =
              Entry->getNumOperands() > 4 ? dyn_cast<MDString>(Entry->getOperand(3)) : nullptr)
        Hash += xxh3_64bits(Function->getString());
  return Hash;
}

} // namespace

bool isDeviceCode(const Module &M) {
  return M.getTargetTriple().isGPU() || M.getModuleFlag("openmp-device");
}

std::string exportedName(const GlobalVariable &Variable) {
  std::string Name = Variable.getName().str();
  if (!Variable.hasLocalLinkage())
    return Name;
  // PTX allows no dot in a name.
  std::ranges::replace(Name, '.', '_');
  return Name + "__" + utohexstr(identityOfFile(*Variable.getParent()), /*LowerCase=*/true);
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
