#include "utils/compiler/frontend/build_steps.h"

#include "utils/compiler/frontend/stuck_parser.h"
#include "utils/compiler/passes/common/device_text.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/StringExtras.h>
#include <unistd.h>

using namespace clang;

namespace ferry::frontend {
namespace {

/// The prerequisites of a makefile's first rule, from \p Text, which starts after its colon.
std::vector<std::string> prerequisitesIn(StringRef Text) {
  std::vector<std::string> Names(1);
  while (!Text.empty() && Text.front() != '\n') {
    if (Text.consume_front("\\\n") || Text.consume_front(" ")) {
      Names.emplace_back();
      continue;
    }
    if (Text.starts_with("\\ ") || Text.starts_with("\\#") || Text.starts_with("$$"))
      Text = Text.drop_front();
    Names.back() += Text.front();
    Text = Text.drop_front();
  }
  std::erase(Names, "");
  return Names;
}

/// Each compilation writes the same dependency file anew.
void keepEarlierDependencies(CompilerInstance &Compiler) {
  const DependencyOutputOptions &Options = Compiler.getDependencyOutputOpts();
  if (Options.Targets.empty() || !llvm::sys::fs::is_regular_file(Options.OutputFile))
    return;
  if (const auto Earlier = llvm::MemoryBuffer::getFile(Options.OutputFile))
    for (const std::string &Name :
         prerequisitesIn((*Earlier)->getBuffer().split(Options.Targets.back() + ":").second))
      if (llvm::sys::fs::exists(Name))
        for (const auto &Collector : Compiler.DependencyCollectors)
          Collector->addDependency(Name);
}

void leaveSourceForNext(CompilerInstance &Compiler) {
  const StringRef Path = Compiler.getFrontendOpts().Inputs.front().getFile();
  if (Path == "-" ? lseek(STDIN_FILENO, 0, SEEK_SET) == 0
                  : llvm::sys::fs::get_file_type(Path) != llvm::sys::fs::file_type::fifo_file)
    return;
  DiagnosticsEngine &Messages = Compiler.getDiagnostics();
  Messages.Report(Messages.getCustomDiagID(
      DiagnosticsEngine::Error,
      "'%0' is a pipe, which the devices' compilations cannot read again; write it to a file"))
      << Path;
}

/// Clang gives AMD's compilation each option twice.
void includeEachOnce(Preprocessor &Macros) {
  llvm::StringSet<> Seen;
  std::string Kept;
  for (const StringRef Line : llvm::split(Macros.getPredefines(), '\n'))
    if (!Line.starts_with("#include ") || Seen.insert(Line).second)
      Kept += (Line + "\n").str();
  Macros.setPredefines(Kept);
}

/// For builds that have no wrapper to keep these flags from the GPU.
void dropHostOptions(CodeGenOptions &Code, LangOptions &Language) {
  Code.CFProtectionBranch = Code.CFProtectionReturn = false;
  Language.setStackProtector(LangOptions::SSPOff);
  Code.CoverageNotesFile = Code.CoverageDataFile = Code.SplitDwarfFile = Code.SplitDwarfOutput = "";
  Code.setProfileInstr(llvm::driver::ProfileInstrKind::ProfileNone);
  Code.setProfileUse(llvm::driver::ProfileInstrKind::ProfileNone);
  Code.CoverageMapping = Code.MCDCCoverage = Code.InstrumentForProfiling = false;
  Code.InstrumentFunctions = Code.InstrumentFunctionsAfterInlining = false;
}

/// Under -E and -M, plain clang runs the devices' preprocessors first, and then drops their output.
class PreprocessingPragma final : public PragmaHandler {
public:
  PreprocessingPragma() : PragmaHandler("ferry_preprocessing") {}

  void HandlePragma(Preprocessor &Macros, PragmaIntroducer, Token &) override {
    auto &Compiler = static_cast<CompilerInstance &>(Macros.getModuleLoader());
    const auto Action = Compiler.getFrontendOpts().ProgramAction;
    if (Action == clang::frontend::RunPreprocessorOnly)
      keepEarlierDependencies(Compiler);
    if (Action != clang::frontend::PrintPreprocessedInput)
      return;
    std::string Text;
    for (const std::string &Path : Compiler.getCodeGenOpts().OffloadObjects)
      if (const auto File = llvm::MemoryBuffer::getFile(Path))
        Text += (*File)->getBuffer();
    if (Text.empty())
      return;
    const DeviceText Devices(Text);
    const bool HasMarkers = Compiler.getPreprocessorOutputOpts().ShowLineMarkers;
    Macros.DiscardUntilEndOfDirective();
    Macros.EnterSourceFile(
        Compiler.getSourceManager().createFileID(llvm::MemoryBuffer::getMemBufferCopy(
            HasMarkers ? Devices.Markers : Devices.pragma(), "<GPU code>")),
        nullptr, {});
  }
};

const PragmaHandlerRegistry::Add<PreprocessingPragma> Registered("ferry_preprocessing", "");

} // namespace

void prepareCompilation(CompilerInstance &Compiler) {
  LangOptions &Language = Compiler.getLangOpts();
  if (!Language.OpenMPIsTargetDevice && Language.OMPTargetTriples.empty())
    return;
  stopStuckParser(Compiler.getDiagnostics());
  // A precompiled header suits only the host, and this plugin must see every declaration. Clang
  // then includes the header that it was made from.
  Compiler.getPreprocessorOpts().ImplicitPCHInclude.clear();
  leaveSourceForNext(Compiler);
  if (!Language.OMPHostIRFile.empty())
    keepEarlierDependencies(Compiler);
  if (!Compiler.getTarget().getTriple().isGPU())
    return;
  if (Compiler.getTarget().getTriple().isAMDGCN())
    includeEachOnce(Compiler.getPreprocessor());
  CodeGenOptions &Code = Compiler.getCodeGenOpts();
  dropHostOptions(Code, Language);
  // The link's errors name the user's lines.
  if (Code.getDebugInfo() == llvm::codegenoptions::NoDebugInfo)
    Code.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
  // Optimized code for NVIDIA has only lines. This adds the functions' full names, for call stacks.
  if (Code.getDebugInfo() == llvm::codegenoptions::DebugDirectivesOnly)
    Code.DebugInfoForProfiling = true;
}

bool lacksDevices(const CompilerInstance &Compiler) {
  const LangOptions &Language = Compiler.getLangOpts();
  return Compiler.getFrontendOpts().Inputs.front().isPreprocessed() &&
         !Language.OpenMPIsTargetDevice && !Language.OMPTargetTriples.empty() &&
         Compiler.getCodeGenOpts().SaveTempsFilePrefix.empty();
}

} // namespace ferry::frontend
