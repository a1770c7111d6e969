#include "utils/compiler/passes/common/remarks.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/Signals.h>

using namespace llvm;

namespace ferry::passes {
namespace {

constexpr StringRef WantsRemarks = "ferry-remarks";

bool remarksAreOn(const Module &M) {
  return M.getContext().getDiagHandlerPtr()->isMissedOptRemarkEnabled("ferry");
}

} // namespace

// A kernel is named `__omp_offloading_<device>_<file>_<function>_l<line>`.
std::string placeOf(const Function &Kernel, const DebugLoc &Where) {
  if (Where && Where.getLine())
    return (Where->getFilename() + ":" + Twine(Where.getLine()) + ":" + Twine(Where.getCol()))
        .str();
  if (const DISubprogram *Source = Kernel.getSubprogram())
    return (Source->getFilename() + ":" + Twine(Source->getLine())).str();
  StringRef Name = Kernel.getName();
  Name.consume_front("__omp_offloading_");
  const auto [Owner, Line] = Name.split('_').second.split('_').second.rsplit("_l");
  return demangle(Owner) + ":" + Line.split('_').first.str();
}

void explain(const Function &Kernel, StringRef Outcome, const Remark &Why) {
  if (Kernel.hasFnAttribute(WantsRemarks) || remarksAreOn(*Kernel.getParent()))
    errs() << placeOf(Kernel, Why.Where) << ": remark: " << Outcome << ": " << Why.Reason
           << " [-Rpass-missed=ferry]\n";
}

void stopLink(const Twine &Cause) {
  errs() << "ferry: error: " << Cause << '\n';
  sys::RunInterruptHandlers();
  std::_Exit(EXIT_FAILURE);
}

bool noteWishForRemarks(Module &M) {
  if (remarksAreOn(M))
    for (Function &F : M)
      if (F.hasKernelCallingConv())
        F.addFnAttr(WantsRemarks);
  return true;
}

} // namespace ferry::passes
