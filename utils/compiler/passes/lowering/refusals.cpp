#include "utils/compiler/passes/lowering/refusals.h"

#include "utils/compiler/passes/common/calls.h"
#include "utils/compiler/passes/common/notes.h"
#include "utils/compiler/passes/common/remarks.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/NVPTXAddrSpace.h>

using namespace llvm;

namespace ferry::passes {
namespace {

constexpr StringRef InvalidCall = "__ferry_invalid_code";
constexpr StringRef WideFloat =
    "computes in 'long double' or '__float128', which GPUs do not have; use 'double'";
constexpr StringRef InNvidiaDriver[] = {"vprintf", "malloc", "free", "__assertfail",
                                        "__nvvm_reflect"};
/// More would only repeat the first few.
constexpr size_t MostErrors = 20;

bool isWideFloat(const Value *V) {
  return V->getType()->getScalarType()->isX86_FP80Ty() ||
         V->getType()->getScalarType()->isFP128Ty();
}

/// Moving such a value is not computing with it.
bool computesWideFloat(const Instruction &I) {
  return (isa<BinaryOperator, FCmpInst, IntrinsicInst>(I) ||
          (isa<CastInst>(I) && !isa<BitCastInst>(I))) &&
         (isWideFloat(&I) || any_of(I.operand_values(), isWideFloat));
}

/// Whether the back end would call the C library for it.
bool needsMathLibrary(const IntrinsicInst &Call, bool IsNvidia) {
  using namespace Intrinsic;
  const ID Which = Call.getIntrinsicID();
  const bool IsDouble = Call.getType()->getScalarType()->isDoubleTy();
  if (Which == powi)
    return (IsDouble || IsNvidia) && !isa<Constant>(Call.getArgOperand(1));
  if (is_contained({Intrinsic::sin, Intrinsic::cos, Intrinsic::exp2, Intrinsic::log2}, Which))
    return IsDouble || (IsNvidia && Which != Intrinsic::exp2 && !Call.hasApproxFunc());
  if (is_contained(
          {Intrinsic::exp, Intrinsic::exp10, Intrinsic::log, Intrinsic::log10, Intrinsic::pow},
          Which))
    return IsDouble || IsNvidia;
  return is_contained({Intrinsic::tan, Intrinsic::asin, Intrinsic::acos, Intrinsic::atan,
                       Intrinsic::atan2, Intrinsic::sinh, Intrinsic::cosh},
                      Which);
}

/// Every statement of PTX ends with a semicolon.
bool isHostAssembly(const InlineAsm &Code) {
  const StringRef Text = Code.getAsmString().trim();
  return !Text.empty() && isAlpha(Text.front()) && !Text.contains(';') && !Text.ends_with(":");
}

bool isUndefined(const GlobalValue &Symbol) {
  const StringRef Name = Symbol.getName();
  const bool IsNvidia = Symbol.getParent()->getTargetTriple().isNVPTX();
  // Dynamic shared memory is only declared. Missing ROCm libraries have a message of their own.
  return Symbol.isDeclaration() && !Symbol.hasExternalWeakLinkage() && !Name.starts_with("llvm.") &&
         Symbol.getAddressSpace() != NVPTXAS::ADDRESS_SPACE_SHARED &&
         !Name.starts_with("__ocml_") && !(IsNvidia && is_contained(InNvidiaDriver, Name));
}

/// Empty if the linker may yet find it.
std::string whyMissing(const GlobalValue &Symbol) {
  const StringRef Name = Symbol.getName();
  if (Name == InvalidCall)
    return WideFloat.str();
  if (Name == notes::TypeidCall || Name == "__dynamic_cast")
    return "uses 'typeid' or 'dynamic_cast', but GPU code has no type information; use a virtual "
           "function";
  if (std::getenv(notes::LinksMachineCode))
    return "";
  if (Name.starts_with("_Fortran"))
    return ("needs '" + Name.drop_front(Name.starts_with("_FortranA") ? 9 : 0) +
            "' of the Fortran library, which GPUs do not have; " +
            (Name.starts_with("_FortranAio")
                 ? "use 'print *' with intrinsic types, or keep the I/O on the host"
                 : "write it as a loop, or keep it on the host"))
        .str();
  return (isa<Function>(Symbol) ? "calls '" : "uses '") + demangle(Name) +
         "', which has no definition for the GPU; keep it out of the region, or define it under "
         "'declare target' in a file that is built for this GPU";
}

/// Empty if the GPU can run it.
std::string whyRefused(const Instruction &I) {
  const bool IsNvidia = I.getModule()->getTargetTriple().isNVPTX();
  if (computesWideFloat(I))
    return WideFloat.str();
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I); Call && needsMathLibrary(*Call, IsNvidia))
    return ("calls '" + Call->getCalledFunction()->getName().drop_front(5).split('.').first +
            "' as a builtin, which GPUs do not have; include <math.h>, and call a function of that")
        .str();
  for (const Value *Operand : I.operand_values()) {
    if (const auto *Code = dyn_cast<InlineAsm>(Operand); Code && IsNvidia && isHostAssembly(*Code))
      return "has assembly code for the host; keep it out of the region";
    if (const auto *Symbol = dyn_cast<GlobalValue>(Operand->stripInBoundsOffsets());
        Symbol && isUndefined(*Symbol))
      return whyMissing(*Symbol);
  }
  return "";
}

bool isUsers(const DILocation &Place) {
  const StringRef File = Place.getFilename();
  return Place.getLine() && !File.starts_with("/usr/include/") && !File.contains("/include/c++/") &&
         !File.contains("/lib/clang/") && !File.contains("/ferry/include/");
}

/// The nearest line of the user's own that leads to \p Cause, or else a kernel's.
std::string usersPlace(Instruction &Cause) {
  SetVector<Instruction *> Callers;
  Callers.insert(&Cause);
  const Function *Kernel = nullptr;
  for (size_t Next = 0; Next < Callers.size(); ++Next) {
    Function &Around = *Callers[Next]->getFunction();
    for (DILocation *Place = Callers[Next]->getDebugLoc(); Place; Place = Place->getInlinedAt())
      if (isUsers(*Place))
        return placeOf(Around, Place);
    if (Around.hasKernelCallingConv())
      Kernel = &Around;
    for (User *Each : Around.users())
      if (auto *Caller = dyn_cast<Instruction>(Each))
        Callers.insert(Caller);
  }
  return Kernel ? placeOf(*Kernel, {}) : "in " + demangle(Cause.getFunction()->getName());
}

/// Gives the one instruction that is left.
Instruction *empty(Function &F) {
  DISubprogram *Source = F.getSubprogram();
  F.dropAllReferences();
  F.setSubprogram(Source);
  return new UnreachableInst(F.getContext(), BasicBlock::Create(F.getContext(), "", &F));
}

} // namespace

bool setAsideInvalidFunctions(Module &M) {
  for (Function &F : M) {
    const auto Wide = find_if(instructions(F), [](const Instruction &I) {
      return isWideFloat(&I) || any_of(I.operand_values(), isWideFloat);
    });
    if (Wide == inst_end(F) || !verifyFunction(F))
      continue;
    const DebugLoc Place = Wide->getDebugLoc();
    IRBuilder<> Builder(empty(F));
    callRuntime(Builder, InvalidCall, Builder.getVoidTy(), {})->setDebugLoc(Place);
  }
  return true;
}

bool refuseWhatCannotRun(Module &M) {
  StringSet<> Said;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (const std::string Why = whyRefused(I); !Why.empty() && Said.size() < MostErrors)
        if (const std::string Place = usersPlace(I); Said.insert(Place).second)
          errs() << Place << ": error: GPU code " << Why << '\n';
  if (!Said.empty())
    stopLink("the GPU cannot run the code above");
  return false;
}

bool dropUnwantedLines(Module &M) { return M.debug_compile_units().empty() && StripDebugInfo(M); }

} // namespace ferry::passes
