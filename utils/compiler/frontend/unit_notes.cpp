#include "utils/compiler/frontend/unit_notes.h"

#include "utils/compiler/passes/common/notes.h"

#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/xxhash.h>

using namespace clang;

namespace ferry::frontend {
namespace {

/// Tells apart files of one name in different folders, and one file under different macros.
uint64_t hashOfUnit(const Builder &B) {
  const SourceManager &Sources = B.Context.getSourceManager();
  SmallString<256> Identity(Sources.getBufferName(B.Place));
  if (Identity == "<stdin>")
    Identity += Sources.getBufferData(Sources.getMainFileID());
  Sources.getFileManager().makeAbsolutePath(Identity);
  const PreprocessorOptions &Options = B.Analysis.PP.getPreprocessorOpts();
  for (const auto &[Macro, IsUndefined] : Options.Macros)
    Identity.append({"\n", IsUndefined ? "-U" : "-D", Macro});
  for (const std::string &Header : Options.Includes)
    Identity.append({"\n", Header});
  return llvm::xxh3_64bits(Identity);
}

} // namespace

std::vector<std::string> readHostNotes(const Builder &B) {
  const std::string &HostFile = B.Context.getLangOpts().OMPHostIRFile;
  if (HostFile.empty())
    return {};
  llvm::LLVMContext Context;
  llvm::SMDiagnostic Trouble;
  const std::unique_ptr<llvm::Module> Host =
      llvm::getLazyIRFileModule(HostFile, Trouble, Context, /*ShouldLazyLoadMetadata=*/true);
  if (!Host) {
    B.refuse({}, "cannot read the host's IR: " + Trouble.getMessage().str());
    return {};
  }
  std::vector<std::string> Notes;
  for (const llvm::Function &Each : *Host)
    if (Each.getName().starts_with(notes::FromHost))
      Notes.push_back(Each.getName().str());
  return Notes;
}

void leaveUnitNotes(const Builder &B, const std::set<unsigned> &LocalRegionLines,
                    ArrayRef<std::string> FromHost) {
  if (B.Context.getLangOpts().OpenMPIsTargetDevice) {
    for (const std::string &Note : FromHost)
      B.leaveNote(Note);
    return;
  }
  B.leaveNote(notes::Unit + llvm::utohexstr(hashOfUnit(B), /*LowerCase=*/true));
  for (const unsigned Line : LocalRegionLines)
    B.leaveNote(notes::LocalRegion + std::to_string(Line));
}

} // namespace ferry::frontend
