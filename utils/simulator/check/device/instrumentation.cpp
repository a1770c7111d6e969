#include "utils/simulator/check/device/instrumentation.h"

#include "utils/simulator/check/device/allocator_blocks.h"
#include "utils/simulator/check/device/services.h"
#include "utils/simulator/check/device/suspects.h"
#include "utils/simulator/check/device/taint.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace ferry::sim::check {
namespace {

class Instrumentation : ServiceCalls {
public:
  Instrumentation(Function &F, SiteTable &Table) : ServiceCalls(F, Table), Values(B, Layout) {}

  void run(ArrayRef<Instruction *> Original) {
    insertAtEntry();
    if (F.getCallingConv() != CallingConv::AMDGPU_KERNEL &&
        F.getCallingConv() != CallingConv::PTX_Kernel)
      for (Argument &A : F.args())
        if (A.getArgNo() < Passed.size() && !A.use_empty())
          receive(&A, Passed[A.getArgNo()]);

    DenseMap<const BasicBlock *, SmallVector<Instruction *, 0>> ByBlock;
    for (Instruction *I : Original)
      ByBlock[I->getParent()].push_back(I);
    // In this order, only a phi can meet a value before its taint is known.
    for (BasicBlock *Block : ReversePostOrderTraversal(&F))
      for (Instruction *I : ByBlock[Block]) {
        B.SetInsertPoint(I);
        visit(*I);
      }
    for (PHINode *Phi : Phis)
      for (auto [From, Incoming] : zip(Phi->blocks(), Phi->incoming_values())) {
        const Taint Own = Values.of(Phi), Arriving = Values.of(Incoming);
        cast<PHINode>(Own.Bits)->addIncoming(Arriving.Bits, From);
        cast<PHINode>(Own.Origin)->addIncoming(Arriving.Origin, From);
      }
    if (std::optional<AllocatorRole> Role = allocatorRole(Name))
      wrapAllocator(*Role);
  }

private:
  void visit(Instruction &I) {
    if (auto *Phi = dyn_cast<PHINode>(&I)) {
      Values.set(Phi, {B.CreatePHI(Values.bitsType(Phi->getType()), Phi->getNumIncomingValues()),
                       B.CreatePHI(B.getInt32Ty(), Phi->getNumIncomingValues())});
      Phis.push_back(Phi);
    } else if (auto *Load = dyn_cast<LoadInst>(&I)) {
      check(I, Load->getPointerOperand(), Use::Address);
      insertAfter(I);
      if (isChecked(Load->getPointerOperand()))
        receive(Load, Accessed);
    } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
      visitStore(*Store);
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I)) {
      for (llvm::Use &Operand : I.operands())
        check(I, Operand, Operand.getOperandNo() == 0 ? Use::Address : Use::Result);
    } else if (auto *Call = dyn_cast<CallInst>(&I)) {
      visitCall(*Call);
    } else if (auto *Return = dyn_cast<ReturnInst>(&I)) {
      if (Return->getReturnValue())
        send(Return->getReturnValue(), Returned);
    } else if (isa<SwitchInst>(I) || (isa<BranchInst>(I) && I.getNumSuccessors() > 1)) {
      check(I, I.getOperand(0), Use::Branch);
    } else if (!I.getType()->isVoidTy() && !isa<AllocaInst>(I)) {
      Values.set(&I, Values.propagate(I));
    }
  }

  void visitStore(StoreInst &Store) {
    check(Store, Store.getPointerOperand(), Use::Address);
    const Taint Stored = Values.of(Store.getValueOperand());
    if (Stored.isClean() || !isChecked(Store.getPointerOperand()) || !fits(Store.getValueOperand()))
      return;
    insertAfter(Store);
    // Padding must not take on what the mailbox held before.
    if (Stored.Bits->getType()->isAggregateType())
      B.CreateStore(Constant::getNullValue(ArrayType::get(
                        B.getInt8Ty(), Layout.getTypeStoreSize(Stored.Bits->getType()))),
                    addressOf(&Accessed.Bits));
    B.CreateAlignedStore(Stored.Bits, addressOf(&Accessed.Bits), Align());
    call(checkStored, newSite(Store.getDebugLoc()), Values.originIfAny(Stored));
  }

  void visitCall(CallInst &Call) {
    const auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
    if (Call.isInlineAsm() || (Callee && Callee->isDeclaration()))
      return visitBuiltin(Call);
    check(Call, Call.getCalledOperand(), Use::Address);
    for (auto [Operand, Box] : zip(Call.args(), Passed))
      send(Operand, Box);
    const Site &At = newSite(Call.getDebugLoc());
    Value *Before = call(enterCall, At);
    insertAfter(Call);
    if (!Call.use_empty())
      receive(&Call, Returned);
    call(leaveCall, At, Before);
  }

  void visitBuiltin(CallInst &Call) {
    const auto *Intrinsic = dyn_cast<IntrinsicInst>(&Call);
    if (Intrinsic && Intrinsic->isAssumeLikeIntrinsic())
      return;
    if (!Call.getType()->isVoidTy() &&
        (Call.isInlineAsm() || (Call.doesNotAccessMemory() && !Call.isConvergent())))
      return Values.set(&Call, Values.propagate(Call));
    // What goes from lane to lane may be a copy, which then loses its taint.
    const bool IsFill = isa<MemSetInst>(Call);
    for (llvm::Use &Operand : Call.args())
      check(Call, Operand,
            IsFill && Operand.getOperandNo() == 1 ? Use::Result
            : isa<MemIntrinsic>(Call)             ? Use::Address
                                                  : Use::Operand);
  }

  void wrapAllocator(AllocatorRole Role) {
    Site &At = newSite({});
    At.Variant = static_cast<uint32_t>(Role);
    // The optimizer may have dropped a constant size. Such blocks go unchecked.
    if (F.arg_empty())
      return;
    if (Role == AllocatorRole::Frees || Role == AllocatorRole::Inspects) {
      Argument *Exposed = F.getArg(0);
      if (!Exposed->getType()->isPointerTy())
        return;
      SmallVector<llvm::Use *> Uses(make_pointer_range(Exposed->uses()));
      insertAtEntry();
      Value *Real = fromWord(call(realBlock, At, Exposed), Exposed->getType());
      for (llvm::Use *Each : Uses)
        Each->set(Real);
      return;
    }
    if (!F.getReturnType()->isPointerTy() || F.arg_size() != (Name == "aligned_alloc" ? 2U : 1U))
      return;
    for (BasicBlock &Block : F)
      if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator())) {
        B.SetInsertPoint(Return);
        Value *Exposed =
            call(exposeBlock, At, {Return->getReturnValue(), F.getArg(F.arg_size() - 1)});
        Return->setOperand(0, fromWord(Exposed, F.getReturnType()));
      }
  }

  void check(const Instruction &User, Value *Operand, Use How) {
    const Taint T = Values.of(Operand);
    if (T.isClean())
      return;
    Site &At = newSite(User.getDebugLoc());
    At.Variant = static_cast<uint32_t>(How);
    call(checkUse, At, Values.originIfAny(T));
  }

  /// Larger values count as clean.
  bool fits(const Value *V) const {
    const uint64_t Bytes = Layout.getTypeStoreSize(V->getType());
    return Bytes && Bytes <= sizeof(Mailbox::Bits);
  }

  void send(Value *V, Mailbox &Box) {
    if (!fits(V))
      return;
    const Taint T = Values.of(V);
    B.CreateAlignedStore(T.Bits, addressOf(&Box.Bits), Align());
    B.CreateStore(T.Origin, addressOf(&Box.Origin));
  }

  void receive(Value *V, Mailbox &Box) {
    if (fits(V))
      Values.set(V,
                 {B.CreateAlignedLoad(Values.bitsType(V->getType()), addressOf(&Box.Bits), Align()),
                  B.CreateLoad(B.getInt32Ty(), addressOf(&Box.Origin))});
  }

  Value *addressOf(const void *Object) {
    return B.CreateIntToPtr(B.getInt64(reinterpret_cast<uint64_t>(Object)), B.getPtrTy());
  }
  void insertAfter(Instruction &I) { B.SetInsertPoint(I.getNextNode()); }

  Taints Values;
  SmallVector<PHINode *> Phis;
};

} // namespace

bool isChecked(const Value *Pointer) {
  const unsigned Space = Pointer->getType()->getPointerAddressSpace();
  return Space != TrustedAddressSpace && Space != ConstantAddressSpace;
}

uint32_t orderingOf(const Instruction &I, const Dialect &Vendor) {
  // Both vendors treat a volatile access as a relaxed atomic one.
  if (!I.isAtomic())
    return static_cast<uint32_t>(I.isVolatile() ? Scope::Device : Scope::None);
  AtomicOrdering Order = AtomicOrdering::Monotonic;
  if (const auto *Fence = dyn_cast<FenceInst>(&I))
    Order = Fence->getOrdering();
  else if (const auto *Load = dyn_cast<LoadInst>(&I))
    Order = Load->getOrdering();
  else if (const auto *Store = dyn_cast<StoreInst>(&I))
    Order = Store->getOrdering();
  else if (Vendor.ordersReadModifyWrites())
    Order = isa<AtomicRMWInst>(I) ? cast<AtomicRMWInst>(I).getOrdering()
                                  : cast<AtomicCmpXchgInst>(I).getMergedOrdering();

  StringRef Reach = I.getContext()
                        .getSyncScopeName(getAtomicSyncScopeID(&I).value_or(SyncScope::System))
                        .value_or("");
  Reach.consume_back("one-as");
  Reach.consume_back("-");
  if (Reach == "singlethread" && isa<FenceInst>(I))
    return 0;
  const bool IsWide = Reach.empty() || Reach == "agent" || Reach == "device";
  return static_cast<uint32_t>(IsWide ? Scope::Device : Scope::Team) |
         (isAcquireOrStronger(Order) && !isa<StoreInst>(I) ? Acquires : 0U) |
         (isReleaseOrStronger(Order) && !isa<LoadInst>(I) ? Releases : 0U);
}

void instrument(Function &F, ArrayRef<Instruction *> Original, SiteTable &Table) {
  Instrumentation(F, Table).run(Original);
}

} // namespace ferry::sim::check
