#include "utils/compiler/passes/flang/places.h"

#include "utils/compiler/passes/common/calls.h"

#include <llvm/Frontend/OpenMP/OMPIRBuilder.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>

using namespace llvm;

namespace ferry::passes {

bool placeLaunches(Module &M) {
  enum : uint8_t { Ident = 0, RegionId = 4 };
  Function *Launch = M.getFunction("__tgt_target_kernel");
  if (!Launch)
    return false;
  OpenMPIRBuilder Builder(M);
  Builder.initialize();
  for (CallInst *Call : callsOf(*Launch)) {
    // The host's version of the region has the kernel's name.
    StringRef Name = Call->getArgOperand(RegionId)->getName();
    Name.consume_front(".");
    Name.consume_back(".region_id");
    const Function *OnHost = M.getFunction(Name);
    const DISubprogram *Source = OnHost ? OnHost->getSubprogram() : nullptr;
    if (!Source)
      continue;
    uint32_t Length = 0;
    Constant *Text =
        Builder.getOrCreateSrcLocStr(Name, Source->getFilename(), Source->getLine(), 0, Length);
    Call->setArgOperand(Ident, Builder.getOrCreateIdent(Text, Length));
  }
  return true;
}

bool keepLinesAsDirectives(Module &M) {
  NamedMDNode *Units = M.getNamedMetadata("llvm.dbg.cu");
  const auto *Old = Units ? cast<DICompileUnit>(Units->getOperand(0)) : nullptr;
  if (!Old || Old->getEmissionKind() != DICompileUnit::LineTablesOnly)
    return false;
  DebugInfoFinder Found;
  Found.processModule(M);
  Units->clearOperands();
  DICompileUnit *New = DIBuilder(M).createCompileUnit(Old->getSourceLanguage(), Old->getFile(),
                                                      Old->getProducer(), Old->isOptimized(), "", 0,
                                                      "", DICompileUnit::DebugDirectivesOnly);
  for (DISubprogram *Each : Found.subprograms())
    if (Each->getUnit() == Old)
      Each->replaceUnit(New);
  return true;
}

} // namespace ferry::passes
