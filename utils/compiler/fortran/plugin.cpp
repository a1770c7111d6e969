// The flang plugin. It runs the action of flang's own that the command line asks for.
#include "utils/compiler/fortran/hooks.h"
#include "utils/compiler/fortran/sharing.h"
#include "utils/compiler/fortran/steps.h"

#include <flang/Frontend/CompilerInstance.h>
#include <flang/Frontend/FrontendActions.h>
#include <flang/Frontend/FrontendPluginRegistry.h>
#include <flang/FrontendTool/Utils.h>
#include <flang/Parser/parsing.h>
#include <mlir/IR/BuiltinOps.h>

using namespace Fortran::frontend;

namespace ferry::fortran {
namespace {

CompilerInstance *Compiler = nullptr;
llvm::Triple Target;

llvm::Triple &tripleOfMachine() {
  return const_cast<llvm::Triple &>(Compiler->getTargetMachine().getTargetTriple());
}

void prepareLowering() {
  tripleOfMachine() = Target;
  if (auto &Tree = Compiler->getParsing().parseTree())
    keepSteps(*Tree);
  shareWithTasks(Compiler->getSemanticsContext().globalScope());
}

template <typename Own> class Action final : public PluginParseTreeAction {
  bool beginSourceFileAction() override {
    Compiler = &getInstance();
    Target = tripleOfMachine();
    // A device also reads the host's code, so it needs the host's kinds of real. Flang allows for
    // that only on AMD GPUs.
    if (Target.isNVPTX())
      tripleOfMachine().setArch(llvm::Triple::amdgcn);
    hookIntoFlang(reinterpret_cast<void *>(executeCompilerInvocation), prepareLowering);
    return Flangs.beginSourceFile(getInstance(), getCurrentInput());
  }
  void executeAction() override { cantFail(Flangs.execute()); }

  Own Flangs;
};

// Each is named after the option that asks for flang's action.
template <typename Own> using Registration = FrontendPluginRegistry::Add<Action<Own>>;
const Registration<EmitAssemblyAction> Assembly("ferry-S", "");
const Registration<EmitFIRAction> Fir("ferry-emit-fir", "");
const Registration<EmitHLFIRAction> Hlfir("ferry-emit-hlfir", "");
const Registration<EmitLLVMAction> Text("ferry-emit-llvm", "");
const Registration<EmitLLVMBitcodeAction> Bitcode("ferry-emit-llvm-bc", "");
const Registration<EmitObjAction> Object("ferry-emit-obj", "");

} // namespace
} // namespace ferry::fortran
