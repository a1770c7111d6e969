// A PTX instruction means the same on every GPU that has it. So nothing needs checking here: the
// back end or the driver refuses an instruction that the target lacks.
#include "runtime/jit/retarget.h"

#include <llvm/MC/MCSubtargetInfo.h>

using namespace llvm;

namespace ferry::jit {
namespace {

/// The newest PTX that both the driver and the back end know, as in "ptx85".
unsigned ptxVersion(unsigned CudaVersion) {
  constexpr unsigned Newest = 90;
  const unsigned Major = CudaVersion / 1000, Minor = CudaVersion % 1000 / 10;
  // PTX follows CUDA, four major versions behind, but CUDA 12.6 brought no new one.
  return std::min(Newest, (Major - 4) * 10 + Minor - (Major == 12 && Minor >= 6));
}

/// Zero for a name with a suffix.
unsigned numberOf(StringRef Processor) {
  unsigned Number = 0;
  return Processor.consume_front("sm_") && !Processor.getAsInteger(10, Number) ? Number : 0;
}

/// A GPU that is newer than the back end gets the newest PTX, which its driver can compile.
std::string closestProcessor(const Target &BackEnd, const Triple &Kind, StringRef Wanted) {
  const std::unique_ptr<MCSubtargetInfo> Known(BackEnd.createMCSubtargetInfo(Kind, "", ""));
  unsigned Best = 0;
  for (const SubtargetSubTypeKV &Each : Known->getAllProcessorDescriptions())
    if (numberOf(Each.Key) <= numberOf(Wanted))
      Best = std::max(Best, numberOf(Each.Key));
  return "sm_" + std::to_string(Best);
}

} // namespace

Expected<Machine> retargetNvidia(Module &Code, const Target &BackEnd, const Job &Wanted) {
  const bool IsForThisChip = Wanted.From == Wanted.Target + std::string("a");
  const Machine Chosen{IsForThisChip
                           ? Wanted.From
                           : closestProcessor(BackEnd, Code.getTargetTriple(), Wanted.Target),
                       "+ptx" + std::to_string(ptxVersion(Wanted.CudaVersion))};
  for (Function &F : Code) {
    if (F.isDeclaration())
      continue;
    F.addFnAttr("target-cpu", Chosen.Processor);
    F.addFnAttr("target-features", Chosen.Features);
  }
  return Chosen;
}

} // namespace ferry::jit
