#include "utils/simulator/engine/lowering.h"

#include "utils/simulator/engine/count_points.h"
#include "utils/simulator/engine/debug_info.h"
#include "utils/simulator/engine/instrumenter.h"
#include "utils/simulator/engine/monitor.h"
#include "utils/simulator/engine/service_calls.h"
#include "utils/simulator/engine/services.h"
#include "utils/simulator/engine/settings.h"
#include "utils/simulator/engine/shared_layout.h"
#include "utils/simulator/engine/step_plan.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace ferry::sim {
namespace {

/// Whether a value of this type can pass to or from a Builtin.
bool fitsInWord(const Type *T) {
  return T->isPointerTy() || (T->isSingleValueType() && T->getPrimitiveSizeInBits() <= 64 &&
                              T->getPrimitiveSizeInBits() > 0);
}

bool isPairOf(const Type *T, unsigned MaxBits) {
  return T->isStructTy() && T->getStructNumElements() == 2 && all_of(T->subtypes(), [&](Type *E) {
           return E->getPrimitiveSizeInBits() > 0 && E->getPrimitiveSizeInBits() <= MaxBits;
         });
}

bool isTrusted(const Value *Pointer) {
  return Pointer->getType()->getPointerAddressSpace() == TrustedAddressSpace;
}

std::optional<TagKind> spaceOf(const Value *Pointer) {
  switch (Pointer->getType()->getPointerAddressSpace()) {
  case GlobalAddressSpace:
  case ConstantAddressSpace:
    return TagKind::None;
  case SharedAddressSpace:
    return TagKind::Shared;
  case LocalAddressSpace:
    return TagKind::Local;
  default:
    return std::nullopt;
  }
}

bool updatesOldValue(const Instruction &I) {
  const auto *Update = dyn_cast<AtomicRMWInst>(&I);
  return Update ? Update->getOperation() != AtomicRMWInst::Xchg : isa<AtomicCmpXchgInst>(I);
}

/// PCIe carries exchanges and integer additions, so those work in any memory.
bool needsCoarseMemory(const Instruction &I) {
  const auto *Update = dyn_cast<AtomicRMWInst>(&I);
  return Update && Update->hasMetadata("amdgpu.no.fine.grained.memory") &&
         !is_contained({AtomicRMWInst::Xchg, AtomicRMWInst::Add}, Update->getOperation());
}

/// Unoptimized code reaches each local through a cast, which would keep it from being promoted.
void bypassCast(Instruction &Cast) {
  for (Use &U : make_early_inc_range(Cast.uses()))
    if (isa<LoadInst>(U.getUser()) ||
        (isa<StoreInst>(U.getUser()) && U.getOperandNo() == StoreInst::getPointerOperandIndex()))
      U = Cast.getOperand(0);
  if (Cast.use_empty())
    Cast.eraseFromParent();
}

class FunctionLowering : ServiceCalls {
public:
  FunctionLowering(Function &F, const Dialect &Vendor, SiteTable &Table)
      : ServiceCalls(F, Table), Vendor(Vendor) {}

  /// \p Planner is null if lanes run independently.
  void run(const SharedLayout &Shared, StepPlanner *Planner, CountPlanner *Counter) {
    restoreAccessLines(F);
    copyByValueArguments();
    if (Checks)
      EffectiveLoads = Checks->findEffectiveLoads(F);
    if (settings().IsDebugged)
      showVariables(F, Table);
    promoteLocals();
    if (Planner)
      Steps = Planner->plan(F);
    SmallVector<Instruction *, 0> Original(make_pointer_range(instructions(F)));
    placeSharedVariables(Original, Shared);
    erase_if(Original, [](const Instruction *I) { return isForDebugger(*I); });
    buildFrame(Original);
    for (auto [Before, Step] : Steps.Stops) {
      B.SetInsertPoint(Before);
      Site &At = newSite(Before->getDebugLoc());
      At.Step = Step;
      At.OnlyWaits = true;
      call(awaitWave, At);
    }
    closeLoops();
    if (Counter)
      Counter->instrument(F, Original, Table);
    if (Checks)
      Checks->instrument(F, Original, Table);
    for (Instruction *I : Original) {
      B.SetInsertPoint(I);
      lower(*I);
    }
  }

private:
  /// The host's calling convention would copy through a device address, so the callee does it.
  void copyByValueArguments() {
    insertAtEntry();
    for (Argument &A : F.args()) {
      if (!A.hasByValAttr())
        continue;
      AllocaInst *Copy = B.CreateAlloca(A.getParamByValType());
      Copy->setAlignment(std::max(Copy->getAlign(), A.getParamAlign().valueOrOne()));
      A.replaceAllUsesWith(B.CreateAddrSpaceCast(Copy, A.getType()));
      B.CreateMemCpy(Copy, Align(), &A, Align(), Layout.getTypeAllocSize(A.getParamByValType()));
    }
  }

  void promoteLocals() {
    for (Instruction &I : make_early_inc_range(F.getEntryBlock()))
      if (isa<AddrSpaceCastInst>(I) && isa<AllocaInst>(I.getOperand(0)))
        bypassCast(I);
    SmallVector<AllocaInst *> Promotable;
    for (Instruction &I : F.getEntryBlock())
      if (auto *Local = dyn_cast<AllocaInst>(&I);
          Local && isAllocaPromotable(Local) && !isForDebugger(I))
        Promotable.push_back(Local);
    if (Promotable.empty())
      return;
    DominatorTree Dominators(F);
    PromoteMemToReg(Promotable, Dominators);
  }

  void placeSharedVariables(ArrayRef<Instruction *> Original, const SharedLayout &Shared) {
    // The builder may stand at an instruction that an earlier step has erased.
    insertAtEntry();
    SmallDenseMap<Value *, Value *> Addresses;
    for (Instruction *I : Original)
      for (Use &Operand : I->operands()) {
        if (!isa<GlobalVariable>(Operand) || !Shared.Offsets.contains(Operand))
          continue;
        uint32_t Offset = Shared.Offsets.lookup(Operand);
        if (Offset == SharedLayout::Missing && !isa<PHINode>(I)) {
          B.SetInsertPoint(I);
          reject(*I, "the unplaced shared variable", Operand->getName());
        }
        Value *&Address = Addresses[Operand];
        if (!Address)
          Address = sharedAddress(Offset, Shared, Operand->getType());
        Operand = Address;
      }
  }

  Value *sharedAddress(uint32_t Offset, const SharedLayout &Shared, Type *T) {
    bool IsDynamic = Offset == SharedLayout::Dynamic;
    auto *Base = cast<Instruction>(invariant(IsDynamic ? dynamicSharedBase : sharedBase));
    B.SetInsertPoint(Base->getNextNode());
    return fromBits(B.CreateAdd(Base, B.getInt64(IsDynamic ? Shared.DynamicView : Offset)), T);
  }

  /// Locals whose address is used live apart from the host's frames, which they then cannot harm.
  void buildFrame(ArrayRef<Instruction *> Original) {
    uint64_t Bytes = 0;
    Align Alignment(16);
    // Entering also checks the host's stack, of which a long function takes much.
    bool Needed = Original.size() > 1000;
    bool Calls = false;
    for (Instruction *I : Original) {
      if (auto *Local = dyn_cast<AllocaInst>(I); Local && Local->isStaticAlloca()) {
        Bytes = alignTo(Bytes, Local->getAlign());
        LocalOffsets[Local] = Bytes;
        Bytes += Local->getAllocationSize(Layout).value_or(TypeSize::getZero());
        Alignment = std::max(Alignment, Local->getAlign());
      }
      Needed |= isa<AllocaInst>(I);
      Calls |= isa<CallInst>(I) && !isa<IntrinsicInst>(I);
    }
    uint32_t LocalBytes = std::min<uint64_t>(alignTo(Bytes, 16), INT32_MAX);
    uint32_t GpuBytes = Vendor.frameBytes(Name, LocalBytes, Calls);
    if (!Needed && !Calls && !GpuBytes)
      return;
    Frame = &newSite({});
    Frame->Size = LocalBytes;
    Frame->AlignMask = Alignment.value() - 1;
    Frame->Variant = GpuBytes;
    insertAtEntry();
    Locals = call(enterFunction, *Frame);
  }

  void closeLoops() {
    SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
    FindFunctionBackedges(F, BackEdges);
    for (auto [Latch, Header] : BackEdges) {
      auto *Branch = const_cast<Instruction *>(Latch->getTerminator());
      B.SetInsertPoint(Branch);
      call(Header->phis().empty() ? closeStatelessLoop : closeLoop, newSite(Branch->getDebugLoc()));
    }
  }

  void lower(Instruction &I) {
    if (auto *Load = dyn_cast<LoadInst>(&I))
      lowerAccess(*Load, Load->getType(), false, !Load->isUnordered());
    else if (auto *Store = dyn_cast<StoreInst>(&I))
      lowerAccess(*Store, Store->getValueOperand()->getType(), true, false);
    else if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
      lowerAccess(*Update, Update->getValOperand()->getType(), true, true);
    else if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I))
      lowerAccess(*Exchange, Exchange->getNewValOperand()->getType(), true, true);
    else if (auto *Fence = dyn_cast<FenceInst>(&I))
      lowerFence(*Fence);
    else if (auto *Local = dyn_cast<AllocaInst>(&I))
      lowerAlloca(*Local);
    else if (auto *Call = dyn_cast<CallInst>(&I))
      lowerCall(*Call);
    else if (isa<AddrSpaceCastInst>(I))
      lowerCast(I);
    else if (I.isIntDivRem())
      guardDivision(I);
    else if (isa<ReturnInst>(I) && Frame)
      call(leaveFunction, *Frame, Locals);
    else if (isa<UnreachableInst>(I))
      call(raiseUnreachable, newSite(I.getDebugLoc()));
  }

  template <typename Access> void lowerAccess(Access &I, Type *Accessed, bool Writes, bool Polls) {
    Value *Pointer = I.getPointerOperand();
    if (!isTrusted(Pointer)) {
      Site &At = newSite(I.getDebugLoc());
      At.Size = Layout.getTypeStoreSize(Accessed);
      At.AlignMask = std::min<uint64_t>(I.getAlign().value(), bit_floor(At.Size | 1)) - 1;
      At.Writes = Writes;
      At.Polls = Polls;
      At.NeedsCoarseMemory = needsCoarseMemory(I);
      At.Space = spaceOf(Pointer);
      // Such a stack is interleaved by words, and LLVM packs variable arguments accordingly.
      if (At.Space == TagKind::Local && isNarrowPointer(Pointer->getType(), Layout))
        At.AlignMask &= 3;
      const bool IsChecked = Checks && Checks->watches(Pointer);
      if (IsChecked) {
        At.Variant = Checks->orderingOf(I, Vendor);
        At.TakesEffect = EffectiveLoads.contains(&I) || updatesOldValue(I);
      }
      if (At.Size)
        I.setOperand(
            Access::getPointerOperandIndex(),
            fromWord(call(IsChecked ? Checks->Access : access, At, Pointer), B.getPtrTy()));
    }
    if (I.isAtomic())
      I.setSyncScopeID(SyncScope::System);
    else
      I.setAlignment(Align());
  }

  void lowerFence(FenceInst &Fence) {
    if (Checks) {
      Site &At = newSite(Fence.getDebugLoc());
      At.Variant = Checks->orderingOf(Fence, Vendor);
      call(Checks->Fence, At);
    }
    Fence.setSyncScopeID(SyncScope::System);
  }

  void lowerCast(Instruction &Cast) {
    Value *From = Cast.getOperand(0);
    auto *Vector = dyn_cast<FixedVectorType>(Cast.getType());
    if (!Vector) {
      replace(Cast, toWord(From));
      return;
    }
    Value *To = PoisonValue::get(Vector);
    for (uint64_t I = 0; I < Vector->getNumElements(); ++I)
      To = B.CreateInsertElement(
          To, fromWord(toWord(B.CreateExtractElement(From, I)), Vector->getElementType()), I);
    Cast.replaceAllUsesWith(To);
    Cast.eraseFromParent();
  }

  void lowerAlloca(AllocaInst &Local) {
    if (auto Found = LocalOffsets.find(&Local); Found != LocalOffsets.end()) {
      Local.replaceAllUsesWith(
          fromBits(B.CreateAdd(Locals, B.getInt64(Found->second)), Local.getType()));
      Local.eraseFromParent();
      return;
    }
    Site &At = newSite(Local.getDebugLoc());
    At.AlignMask = Local.getAlign().value() - 1;
    Value *Element = B.getInt64(Layout.getTypeAllocSize(Local.getAllocatedType()));
    replace(Local, call(allocateLocal, At, B.CreateMul(toWord(Local.getArraySize()), Element)));
  }

  /// A GPU gives some value where the host would raise SIGFPE.
  void guardDivision(Instruction &I) {
    Value *Divisor = I.getOperand(1);
    if (auto *Known = dyn_cast<ConstantInt>(Divisor);
        Known && !Known->isZero() && !Known->isMinusOne())
      return;
    Type *T = I.getType();
    Value *Traps = B.CreateIsNull(Divisor);
    if (I.getOpcode() == Instruction::SDiv || I.getOpcode() == Instruction::SRem) {
      Value *Lowest = ConstantInt::get(T, APInt::getSignedMinValue(T->getScalarSizeInBits()));
      Traps = B.CreateOr(Traps, B.CreateAnd(B.CreateICmpEQ(I.getOperand(0), Lowest),
                                            B.CreateICmpEQ(Divisor, Constant::getAllOnesValue(T))));
    }
    I.setOperand(1, B.CreateSelect(Traps, ConstantInt::get(T, 1), Divisor));
  }

  void lowerCall(CallInst &Call) {
    Value *Callee = Call.getCalledOperand();
    if (auto *Assembly = dyn_cast<InlineAsm>(Callee)) {
      StringRef Text = Assembly->getAsmString();
      callBuiltin(Call, Vendor.findAssembly(Text), "the inline assembly", Text);
      return;
    }
    auto *Target = dyn_cast<Function>(Callee);
    if (Target && Target->isDeclaration()) {
      if (!Target->isIntrinsic() || !lowerCommonIntrinsic(Call))
        callBuiltin(Call, Vendor.findFunction(Target->getName()),
                    Target->isIntrinsic() ? "the intrinsic" : "the function", Target->getName());
      return;
    }
    if (!Target)
      call(checkCall, newSite(Call.getDebugLoc()), Callee);
    Call.setAttributes({});
    Call.setCallingConv(CallingConv::C);
    Call.setTailCallKind(CallInst::TCK_None);
    if (uint32_t Step = Steps.Calls.lookup(&Call)) {
      Site &At = newSite(Call.getDebugLoc());
      At.Step = Step;
      call(beginCall, At);
      B.SetInsertPoint(Call.getNextNode());
      call(endCall, At);
    }
  }

  /// Handles the intrinsics that mean the same on every target.
  bool lowerCommonIntrinsic(CallInst &Call) {
    auto Here = [&]() -> Site & { return newSite(Call.getDebugLoc()); };
    if (auto *Copy = dyn_cast<MemTransferInst>(&Call)) {
      Value *Operands[] = {Copy->getRawDest(), Copy->getRawSource(), Copy->getLength()};
      replace(Call, isTrusted(Copy->getRawSource()) ? call(writeBytes, Here(), Operands)
                                                    : call(copyBytes, Here(), Operands));
      return true;
    }
    if (auto *Fill = dyn_cast<MemSetInst>(&Call)) {
      replace(Call,
              call(fillBytes, Here(), {Fill->getRawDest(), Fill->getValue(), Fill->getLength()}));
      return true;
    }
    switch (Call.getIntrinsicID()) {
    case Intrinsic::stacksave:
      replace(Call, call(saveLocals, Here()));
      return true;
    case Intrinsic::stackrestore:
      replace(Call, call(restoreLocals, Here(), Call.getArgOperand(0)));
      return true;
    case Intrinsic::annotation:
      if (auto *Tag = dyn_cast<ConstantInt>(Call.getArgOperand(3));
          Checks && Tag && Tag->equalsInt(Instrumenter::BarrierTag))
        call(Checks->AnnounceBarrier, Here(), Call.getArgOperand(0));
      replace(Call, toWord(Call.getArgOperand(0)));
      return true;
    case Intrinsic::assume:
    case Intrinsic::donothing:
    case Intrinsic::experimental_noalias_scope_decl:
    case Intrinsic::fake_use:
    case Intrinsic::invariant_end:
    case Intrinsic::invariant_start:
    case Intrinsic::lifetime_end:
    case Intrinsic::lifetime_start:
    case Intrinsic::prefetch:
    case Intrinsic::sideeffect:
      replace(Call, nullptr); // Hints.
      return true;
    default:
      // Pure arithmetic is left to the host's code generator.
      const Function &Callee = *Call.getCalledFunction();
      return !Callee.isTargetIntrinsic() && Callee.doesNotAccessMemory();
    }
  }

  /// An unknown operation faults only when it is reached: libraries are full of paths never taken.
  void reject(const Instruction &I, StringRef Kind, StringRef What) {
    Site &At = newSite(I.getDebugLoc());
    At.Operation = Table.intern((Kind + " '" + What + "'").str());
    call(raiseUnsupported, At);
  }

  void callBuiltin(CallInst &Call, std::optional<Builtin> Found, StringRef Kind, StringRef What) {
    SmallVector<Value *> Operands(Call.args());
    Type *Result = Call.getType();
    if (!Found || Operands.size() > Builtin::MaxOperands ||
        !all_of(Operands, [](Value *V) { return fitsInWord(V->getType()); }) ||
        !(Result->isVoidTy() || fitsInWord(Result) || isPairOf(Result, 64))) {
      reject(Call, Kind, What);
      replace(Call, nullptr);
      return;
    }
    Site &At = newSite(Call.getDebugLoc());
    At.Variant = Found->Variant;
    At.OnlyWaits = Found->OnlyWaits;
    At.Step = Steps.Calls.lookup(&Call);
    for (Value *&Operand : Operands)
      Operand = toBits(Operand);
    Value *First = call(Found->Function, At, Operands);
    if (!Result->isStructTy()) {
      if (!Result->isVoidTy())
        Call.replaceAllUsesWith(fromBits(First, Result));
      Call.eraseFromParent();
      return;
    }
    Value *Second = B.CreateLShr(First, 32);
    if (!isPairOf(Result, 32)) {
      Site &Again = Table.Sites.emplace_back(At);
      Again.WantsSecondField = true;
      Second = call(Found->Function, Again, Operands);
    }
    Value *Pair = PoisonValue::get(Result);
    for (auto [Index, Word] : {std::pair(0U, First), std::pair(1U, Second)})
      Pair = B.CreateInsertValue(Pair, fromWord(Word, Result->getStructElementType(Index)), Index);
    Call.replaceAllUsesWith(Pair);
    Call.eraseFromParent();
  }

  const Dialect &Vendor;
  const Instrumenter *const Checks = Checker ? &Checker->instrumenter() : nullptr;
  DenseSet<const Instruction *> EffectiveLoads;
  StepPlan Steps;
  DenseMap<const AllocaInst *, uint64_t> LocalOffsets;
  Site *Frame = nullptr;
  Value *Locals = nullptr;
};

} // namespace

void lowerFunction(Function &F, const Dialect &Vendor, const SharedLayout &Shared,
                   StepPlanner *Planner, CountPlanner *Counter, SiteTable &Sites) {
  FunctionLowering(F, Vendor, Sites).run(Shared, Planner, Counter);
}

} // namespace ferry::sim
