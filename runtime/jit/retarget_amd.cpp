// AMD's generations give the same operand or instruction different meanings, and the back end
// accepts both. So IR moves to another processor only if all that it uses is known to be portable.
// The caller has checked that the two agree on wavefronts.
#include "runtime/jit/retarget.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/MC/MCSubtargetInfo.h>

using namespace llvm;

namespace ferry::jit {
namespace {

/// After "llvm.amdgcn.", and without the suffixes for types.
constexpr StringRef PortableIntrinsics[] = {
    // Where a thread is,
    "workitem.id.x", "workitem.id.y", "workitem.id.z", "workgroup.id.x", "workgroup.id.y",
    "workgroup.id.z", "implicitarg.ptr", "dispatch.ptr", "dispatch.id", "queue.ptr",
    "kernarg.segment.ptr", "lds.kernel.id", "groupstaticsize", "wavefrontsize", "mbcnt.lo",
    "mbcnt.hi", "is.shared", "is.private",
    // how it works with others,
    "ballot", "inverse.ballot", "icmp", "fcmp", "readlane", "readfirstlane", "writelane",
    "ds.bpermute", "ds.permute", "s.barrier", "wave.barrier", "s.sleep", "endpgm",
    // and arithmetic.
    "class", "cos", "sin", "exp2", "log", "rcp", "rsq", "sqrt", "fract", "frexp.exp", "frexp.mant",
    "trig.preop", "fmed3", "div.scale", "div.fmas", "div.fixup", "ubfe", "sbfe", "sffbh", "perm",
    "alignbyte", "mul.i24", "mul.u24", "mulhi.i24", "mulhi.u24", "cvt.pkrtz"};

/// Those of <ferry/async_copy.h>, which all of gfx9 agrees on.
constexpr StringRef Gfx9Intrinsics[] = {"load.to.lds", "s.waitcnt"};

bool isPortable(const Function &F, bool StaysInGfx9) {
  StringRef Name = F.isIntrinsic() && F.getIntrinsicID() != Intrinsic::not_intrinsic
                       ? Intrinsic::getBaseName(F.getIntrinsicID())
                       : F.getName();
  return !Name.consume_front("llvm.amdgcn.") || is_contained(PortableIntrinsics, Name) ||
         (StaysInGfx9 && is_contained(Gfx9Intrinsics, Name));
}

Error checkPortable(const Module &Code, bool StaysInGfx9) {
  if (!Code.getModuleInlineAsm().empty())
    return createStringError("it has assembly code");
  for (const Function &F : Code) {
    if (!F.use_empty() && !isPortable(F, StaysInGfx9))
      return createStringError("it uses " + F.getName() + ", which differs between AMD's GPUs");
    for (const Instruction &I : instructions(F))
      if (const auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->isInlineAsm() &&
          !cast<InlineAsm>(Call->getCalledOperand())->getAsmString().trim().empty())
        return createStringError("its function " + F.getName() + " has assembly code");
  }
  return Error::success();
}

/// Those that the program chose. The processor implies the others.
void addChosenFeatures(const Function &F, SmallVectorImpl<std::string> &Features) {
  for (const StringRef Each : split(F.getFnAttribute("target-features").getValueAsString(), ','))
    if (Each.contains("wavefrontsize") || Each.ends_with("cumode"))
      Features.push_back(Each.str());
}

} // namespace

Expected<Machine> retargetAmd(Module &Code, const Target &BackEnd, const Job &Wanted) {
  const auto [Processor, Settings] = StringRef(Wanted.Target).split(':');
  const std::unique_ptr<MCSubtargetInfo> Known(
      BackEnd.createMCSubtargetInfo(Code.getTargetTriple(), "", ""));
  if (!Known->isCPUStringValid(Processor))
    return createStringError("LLVM " LLVM_VERSION_STRING " does not know " + Processor);
  if (StringRef(Wanted.From).split(':').first != Processor)
    if (Error Unfit = checkPortable(Code, Processor.starts_with("gfx9")))
      return std::move(Unfit);

  // "xnack-" becomes "-xnack".
  SmallVector<std::string> OfDevice;
  for (const StringRef Each : split(Settings, ':'))
    if (!Each.empty())
      OfDevice.push_back(Each.back() + Each.drop_back().str());
  for (Function &F : Code) {
    if (F.isDeclaration())
      continue;
    SmallVector<std::string> Features = OfDevice;
    addChosenFeatures(F, Features);
    F.addFnAttr("target-cpu", Processor);
    F.addFnAttr("target-features", join(Features, ","));
  }
  // Version 6 adds only generic processors, and drivers before ROCm 6.3 refuse it.
  constexpr uint32_t Version5 = 500;
  Code.setModuleFlag(Module::Error, "amdhsa_code_object_version", Version5);
  return Machine{Processor.str(), join(OfDevice, ",")};
}

} // namespace ferry::jit
