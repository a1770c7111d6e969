#include "utils/compiler/passes/lowering/amdgcn_link.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>

using namespace llvm;

namespace ferry::passes {
namespace {

constexpr StringRef Features = "target-features";

} // namespace

bool matchWaveSize(Module &M) {
  const Function *Wide = nullptr, *Narrow = nullptr;
  for (const Function &F : M) {
    const StringRef List = F.getFnAttribute(Features).getValueAsString();
    if (!F.isDeclaration() && List.contains("+wavefrontsize64"))
      Wide = &F;
    else if (!F.isDeclaration() && List.contains("+wavefrontsize32"))
      Narrow = &F;
  }
  if (Wide && Narrow)
    M.getContext().emitError("'" + Wide->getName() + "' was compiled for wavefronts of 64 lanes " +
                             "and '" + Narrow->getName() + "' for 32; give -mwavefrontsize64 " +
                             "to all of the program's files, or to none");
  if (!Wide || Narrow)
    return false;
  for (Function &F : M) {
    const StringRef List = F.getFnAttribute(Features).getValueAsString();
    if (!F.isDeclaration() && !List.contains("+wavefrontsize64"))
      F.addFnAttr(Features, (List + (List.empty() ? "" : ",") + "+wavefrontsize64").str());
  }
  if (GlobalVariable *ByHalves = M.getNamedGlobal("__ferry_permutes_by_halves");
      ByHalves && !Wide->getFnAttribute("target-cpu").getValueAsString().starts_with("gfx9"))
    ByHalves->setInitializer(ConstantInt::get(ByHalves->getValueType(), 1));
  return true;
}

bool declineHostServices(Module &M) {
  if (any_of(M, [](const Function &F) { return F.getName().starts_with("__ockl_"); }))
    return false;
  for (Function &F : M)
    if (!F.isDeclaration())
      for (const StringRef Attribute :
           {"amdgpu-no-hostcall-ptr", "amdgpu-no-heap-ptr", "amdgpu-no-multigrid-sync-arg",
            "amdgpu-no-default-queue", "amdgpu-no-completion-action"})
        F.addFnAttr(Attribute);
  return true;
}

bool embedWholeModule(Module &M) {
  cl::Option *Embeds = cl::getRegisteredOptions().lookup("lto-embed-bitcode");
  if (!Embeds || Embeds->getNumOccurrences() == 0)
    return false;
  Embeds->reset();
  embedBitcodeInModule(M, {}, /*EmbedBitcode=*/true, /*EmbedCmdline=*/false, {});
  return true;
}

} // namespace ferry::passes
