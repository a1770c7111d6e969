#include "utils/compiler/passes/mending/fine_grained_atomics.h"

#include "utils/compiler/passes/common/exports.h"
#include "utils/compiler/passes/common/notes.h"

#include <ferry/compiler_abi.h>

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace ferry::passes {
namespace {

constexpr StringRef Marks[] = {"amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory"};

/// No directive gives this operation. The device runtime has it, on the launch's own memory.
bool countsTeams(const AtomicRMWInst &Update) {
  return Update.getOperation() == AtomicRMWInst::UIncWrap;
}

SmallVector<AtomicRMWInst *> markedAtomicsIn(Function &F) {
  SmallVector<AtomicRMWInst *> Found;
  for (Instruction &I : instructions(F))
    if (auto *Update = dyn_cast<AtomicRMWInst>(&I);
        Update && Update->getPointerAddressSpace() != AMDGPUAS::LOCAL_ADDRESS &&
        !countsTeams(*Update) && any_of(Marks, [&](StringRef Mark) { return I.hasMetadata(Mark); }))
      Found.push_back(Update);
  return Found;
}

void unmark(Instruction &Update) {
  for (const StringRef Mark : Marks)
    Update.setMetadata(Mark, nullptr);
}

/// A bit for each parameter that \p Address may come from. Nothing if it may come from anything but
/// those, the image's variables and the stack.
std::optional<uint64_t> parametersBehind(const Value *Address, bool IsInKernel) {
  SmallVector<const Value *> Sources;
  getUnderlyingObjects(Address, Sources, /*LI=*/nullptr, /*MaxLookup=*/0);
  uint64_t Mask = 0;
  for (const Value *Source : Sources) {
    const auto *Parameter = dyn_cast<Argument>(Source);
    if (Parameter && IsInKernel && Parameter->getArgNo() > 0 && Parameter->getArgNo() < 64)
      Mask |= uint64_t{1} << Parameter->getArgNo();
    else if (!isa<GlobalVariable, AllocaInst>(Source))
      return std::nullopt;
  }
  return Mask;
}

/// Takes the host's tag off the kernel's first parameter, and gives whether it was there. LLVM's
/// host passes all ones for "none", so the next bit must be clear.
Value *readTag(Function &Kernel) {
  Argument *State = Kernel.getArg(0);
  for (const auto Kind : {Attribute::Alignment, Attribute::Dereferenceable})
    State->removeAttr(Kind);
  const SmallVector<Use *> Uses(make_pointer_range(State->uses()));
  IRBuilder<> Builder(&Kernel.getEntryBlock(),
                      Kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value *LowBits = Builder.CreateAnd(Builder.CreatePtrToInt(State, Builder.getInt64Ty()), 3);
  Value *IsTagged = Builder.CreateICmpEQ(LowBits, Builder.getInt64(abi::FastAtomicsTag));
  Value *Plain = Builder.CreatePtrAdd(State, Builder.CreateSExt(IsTagged, Builder.getInt64Ty()));
  for (Use *Each : Uses)
    Each->set(Plain);
  return IsTagged;
}

void makeBothForms(AtomicRMWInst &Fast, Value *IsAllowed) {
  Instruction *Then = nullptr, *Else = nullptr;
  SplitBlockAndInsertIfThenElse(IsAllowed, Fast.getIterator(), &Then, &Else);
  PHINode *Old = PHINode::Create(Fast.getType(), 2, "", Fast.getIterator());
  Fast.replaceAllUsesWith(Old);
  Instruction *Safe = Fast.clone();
  unmark(*Safe);
  Safe->insertBefore(Else->getIterator());
  Fast.moveBefore(Then->getIterator());
  Old->addIncoming(&Fast, Fast.getParent());
  Old->addIncoming(Safe, Safe->getParent());
  // An atomic whose result is unused has an instruction of its own, and on some GPUs only that.
  if (Old->use_empty())
    Old->eraseFromParent();
}

void guardIn(Function &F) {
  const bool IsKernel = isRegionsKernel(F);
  Value *IsAllowed = nullptr;
  uint64_t Parameters = 0;
  for (AtomicRMWInst *Update : markedAtomicsIn(F)) {
    // These two have one instruction for all memory.
    const bool NeedsMark =
        !is_contained({AtomicRMWInst::Add, AtomicRMWInst::Xchg}, Update->getOperation());
    const std::optional<uint64_t> Sources =
        NeedsMark ? parametersBehind(Update->getPointerOperand(), IsKernel) : std::nullopt;
    if (!Sources) {
      unmark(*Update);
    } else if (*Sources) {
      if (!IsAllowed)
        IsAllowed = readTag(F);
      makeBothForms(*Update, IsAllowed);
      Parameters |= *Sources;
    }
  }
  if (Parameters)
    publishNote(F, abi::AtomicParametersSuffix,
                ConstantInt::get(Type::getInt64Ty(F.getContext()), Parameters));
}

} // namespace

bool unmarkSharedAtomics(Module &M) {
  if (!takeNote(M, notes::SharesMemory))
    return false;
  for (Function &F : M)
    for (AtomicRMWInst *Update : markedAtomicsIn(F))
      unmark(*Update);
  return true;
}

bool guardFastAtomics(Module &M) {
  for (Function &F : M)
    guardIn(F);
  return true;
}

} // namespace ferry::passes
