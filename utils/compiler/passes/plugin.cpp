// Hands the pipeline to the compiler or the linker that loads this plugin.
#include "utils/compiler/passes/common/exports.h"
#include "utils/compiler/passes/common/notes.h"
#include "utils/compiler/passes/pipeline.h"

#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/IPO/Inliner.h>

using namespace llvm;

namespace ferry::passes {
namespace {

cl::opt<bool> IsFlang("ferry-flang", cl::desc("The code comes from flang"));

bool holds(const Module &M, Code Wanted) {
  const Triple &Target = M.getTargetTriple();
  if (Wanted == Code::Cpu || Wanted == Code::Device)
    return Wanted == Code::Cpu ? !Target.isGPU() : isDeviceCode(M);
  return Wanted == Code::Any || (Target.isNVPTX() && Wanted != Code::Amd) ||
         (Target.isAMDGCN() && Wanted != Code::Nvidia);
}

PreservedAnalyses preservedIf(bool Unchanged) {
  return Unchanged ? PreservedAnalyses::all() : PreservedAnalyses::none();
}

struct FunctionStep : PassInfoMixin<FunctionStep> {
  explicit FunctionStep(const Step &Own) : Own(&Own) {}

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) const {
    return preservedIf(!holds(*F.getParent(), Own->For) || !std::get<FunctionPass>(Own->Pass)(F));
  }

  const Step *Own;
};

struct ModuleStep : PassInfoMixin<ModuleStep> {
  explicit ModuleStep(const Step &Own) : Own(&Own) {}

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) const {
    if (const auto *Pass = std::get_if<ModulePass>(&Own->Pass))
      return preservedIf(!(*Pass)(M));
    return preservedIf(!std::get<AnalyzingPass>(Own->Pass)(
        M, Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager()));
  }
  static bool isRequired() { return true; }

  const Step *Own;
};

/// Runs those steps of a stage that are for the module's target.
struct StageRunner : PassInfoMixin<StageRunner> {
  StageRunner(PassBuilder &Builder, Stage When, bool IsUnoptimizedLink = false)
      : Builder(&Builder), When(When), IsUnoptimizedLink(IsUnoptimizedLink) {}

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) const {
    if (When == Stage::FlangFile) {
      // With -save-temps, flang runs its passes more than once.
      if (M.getNamedMetadata(notes::FromFlang))
        return PreservedAnalyses::all();
      M.getOrInsertNamedMetadata(notes::FromFlang);
    }
    // The other steps for a CPU mend clang's code.
    if (When == Stage::File && IsFlang && !M.getTargetTriple().isGPU())
      return PreservedAnalyses::all();
    ModulePassManager Passes;
    for (const Step &Each : pipeline())
      if (Each.When == When && holds(M, Each.For) &&
          (Each.InUnoptimizedLinks || !IsUnoptimizedLink))
        add(Each, Passes);
    return Passes.run(M, Analyses);
  }
  static bool isRequired() { return true; }

  void add(const Step &Next, ModulePassManager &Passes) const {
    if (const auto *Name = std::get_if<const char *>(&Next.Pass))
      cantFail(Builder->parsePassPipeline(Passes, *Name));
    else if (std::holds_alternative<FunctionPass>(Next.Pass))
      Passes.addPass(createModuleToFunctionPassAdaptor(FunctionStep(Next)));
    else
      Passes.addPass(ModuleStep(Next));
  }

  PassBuilder *Builder;
  Stage When;
  bool IsUnoptimizedLink;
};

void registerPasses(PassBuilder &Builder) {
  const auto Run = [&Builder](Stage When) {
    return [&Builder, When](ModulePassManager &Passes, auto...) {
      Passes.addPass(StageRunner(Builder, When));
    };
  };
  if (IsFlang)
    Builder.registerPipelineStartEPCallback(Run(Stage::FlangFile));
  Builder.registerPipelineStartEPCallback(Run(Stage::File));
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback(Run(Stage::LinkStart));
  Builder.registerFullLinkTimeOptimizationLastEPCallback(Run(Stage::LinkEnd));
  Builder.registerPeepholeEPCallback([](FunctionPassManager &Passes, OptimizationLevel) {
    for (const Step &Each : pipeline())
      if (Each.When == Stage::Peephole)
        Passes.addPass(FunctionStep(Each));
  });
  Builder.registerPipelineParsingCallback(
      [&Builder](StringRef Name, ModulePassManager &Passes, auto) {
        if (Name == FileOptimizer)
          Passes.addPass(Builder.buildInlinerPipeline(OptimizationLevel::O3,
                                                      ThinOrFullLTOPhase::FullLTOPreLink));
        return Name == FileOptimizer;
      });
  // A link at -O0 has no standard pipeline, so the driver names these two stages.
  Builder.registerPipelineParsingCallback([&Builder](StringRef Name, ModulePassManager &Passes,
                                                     auto) {
    if (Name != "ferry-link-start" && Name != "ferry-link-end")
      return false;
    Passes.addPass(StageRunner(Builder, Name.ends_with("start") ? Stage::LinkStart : Stage::LinkEnd,
                               /*IsUnoptimizedLink=*/true));
    return true;
  });
}

} // namespace
} // namespace ferry::passes

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "ferry", FERRY_VERSION, ferry::passes::registerPasses};
}
