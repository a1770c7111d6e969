// The clang plugin. It sees each declaration just before the code generator does.
#include "utils/compiler/frontend/build_steps.h"
#include "utils/compiler/frontend/closure_names.h"
#include "utils/compiler/frontend/reductions.h"
#include "utils/compiler/frontend/unit_notes.h"
#include "utils/compiler/frontend/update_limits.h"
#include "utils/compiler/frontend/walker.h"
#include "utils/compiler/passes/common/notes.h"

#include <ferry/compiler_abi.h>

#include <clang/AST/ASTMutationListener.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Sema/SemaConsumer.h>

using namespace clang;

namespace ferry::frontend {
namespace {

class Consumer final : public SemaConsumer, ASTMutationListener {
public:
  Consumer(const CompilerInstance &Compiler, bool FoundNoGpu)
      : FoundNoGpu(FoundNoGpu), Optimizes(Compiler.getCodeGenOpts().OptimizationLevel > 0),
        LacksDevices(lacksDevices(Compiler)) {}

  void InitializeSema(Sema &Started) override {
    Analysis = &Started;
    Mender = std::make_unique<Walker>(Started, Optimizes);
    if (!isActive())
      return;
    Updates.lift(Started);
    allowRunTimeLengths(Started.Context);
    FromHost = readHostNotes(builder());
    alignEigenAsOnHost(Started.PP, FromHost);
  }

  ASTMutationListener *GetASTMutationListener() override { return this; }

  void DeclarationMarkedOpenMPDeclareTarget(const Decl *Marked, const Attr *) override {
    Updates.noteDeclareTarget(Marked);
    Mender->noteDeviceCode(Marked->getLocation());
  }

  void CompletedTagDefinition(const TagDecl *Tag) override {
    if (isActive())
      Closures.number(*Tag);
  }

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    if (isActive())
      for (Decl *Each : Group)
        Mender->walk(Each);
    return true;
  }

  void HandleCXXStaticMemberVarInstantiation(VarDecl *Variable) override {
    if (isActive())
      Mender->walk(Variable);
  }

  void HandleTagDeclDefinition(TagDecl *Tag) override {
    if (auto *Class = dyn_cast<CXXRecordDecl>(Tag); Class && isActive())
      Mender->Items.Classes.noteDefined(*Class);
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    if (!isActive() || Analysis->TUKind != TU_Complete)
      return;
    const Builder B = builder();
    if (LacksDevices && Mender->FirstDeviceCode.isValid())
      return B.refuse(Mender->FirstDeviceCode,
                      "this is device code, but the file was preprocessed for the host alone; "
                      "compile the source that it was made from");
    Mender->Items.Classes.emitTables(B);
    leaveUnitNotes(B, Mender->LocalRegionLines, FromHost);
    Mender->Types.settle(B, FromHost);
    if (!Context.getLangOpts().OpenMPIsTargetDevice)
      return;
    Mender->Constants.emit(B);
    const llvm::Triple &Target = Context.getTargetInfo().getTriple();
    if (Target.isGPU() && Mender->Items.CopiesSections)
      B.leaveNote(notes::CopiesSections);
    if (Target.isGPU())
      for (const auto [Line, Index] : Mender->PrivateParameters)
        B.leaveNote(notes::PrivateParameter + std::to_string(Line) + "_" + std::to_string(Index));
    if (Target.isAMDGCN() && Mender->RequiresSharedMemory)
      B.leaveNote(notes::SharesMemory);
    if (FoundNoGpu)
      B.leaveNote(abi::BuiltWithoutGpu);
  }

private:
  bool isActive() const {
    return Analysis && Analysis->getLangOpts().OpenMP && !Analysis->getLangOpts().OpenMPSimd &&
           !Analysis->getDiagnostics().hasUncompilableErrorOccurred();
  }

  Builder builder() const {
    const SourceManager &Sources = Analysis->SourceMgr;
    return {*Analysis, Analysis->Context.getTranslationUnitDecl(),
            Sources.getLocForStartOfFile(Sources.getMainFileID())};
  }

  const bool FoundNoGpu, Optimizes, LacksDevices;
  std::vector<std::string> FromHost;
  Sema *Analysis = nullptr;
  std::unique_ptr<Walker> Mender;
  UpdateLimits Updates;
  ClosureNames Closures;
};

class Action final : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler, StringRef) override {
    prepareCompilation(Compiler);
    return std::make_unique<Consumer>(Compiler, FoundNoGpu);
  }
  bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &Arguments) override {
    FoundNoGpu = llvm::is_contained(Arguments, "found-no-gpu");
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool FoundNoGpu = false;
};

const FrontendPluginRegistry::Add<Action> Registered("ferry", "mends OpenMP directives");

} // namespace
} // namespace ferry::frontend
