#include "utils/simulator/engine/count_points.h"

#include "utils/simulator/engine/block.h"
#include "utils/simulator/engine/service_calls.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CodeMetrics.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace ferry::sim {
namespace {

using Kind = CountPoint::Kind;

/// The service that compiled code calls.
void passPoint(const Site &, const CountPoint *Point, uint64_t Address, uint64_t Bytes) {
  Running->Team->count(*Running, {Point, Address, tagKindOf(Address) == TagKind::None ? Bytes : 0});
}

bool isWindowed(const Type *Pointer) {
  return is_contained({SharedAddressSpace, LocalAddressSpace}, Pointer->getPointerAddressSpace());
}

/// Whether the code generator makes no machine instruction of \p I.
bool isFree(const Instruction &I) {
  if (const auto *Intrinsic = dyn_cast<IntrinsicInst>(&I))
    return Intrinsic->isAssumeLikeIntrinsic();
  if (const auto *Local = dyn_cast<AllocaInst>(&I))
    return Local->isStaticAlloca();
  if (isa<AddrSpaceCastInst>(I))
    return !isWindowed(I.getType()) && !isWindowed(I.getOperand(0)->getType());
  // A register has 32 bits, so this only picks one of a pair.
  if (isa<TruncInst>(I))
    return I.getType()->isIntegerTy(32);
  if (const auto *Cast = dyn_cast<CastInst>(&I))
    return Cast->isNoopCast(I.getDataLayout());
  return isa<PHINode, FreezeInst, ExtractValueInst, InsertValueInst, UnreachableInst>(I);
}

bool isBarrier(const Instruction &I, const Dialect &Vendor) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && Vendor.isBarrier(Call->getCalledFunction()->getName());
}

bool callsDeviceCode(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || Call->isInlineAsm())
    return false;
  const auto *Callee = dyn_cast<Function>(Call->getCalledOperand());
  return !Callee || !Callee->isDeclaration();
}

bool mayBeGlobal(const Value *Pointer) {
  return Pointer->getType()->getPointerAddressSpace() <= GlobalAddressSpace &&
         !isa<AllocaInst>(getUnderlyingObject(Pointer));
}

} // namespace

class CountPlanner::FunctionPlanner : ServiceCalls {
public:
  FunctionPlanner(CountPlanner &Whole, Function &F, ArrayRef<Instruction *> Original,
                  SiteTable &Table)
      : ServiceCalls(F, Table), Whole(Whole), Blocks(Whole.Waiting[&F]),
        Original(Original.begin(), Original.end()), Order(&F) {
    Cycles.compute(F);
  }

  /// Numbers the points in \p Outer, or in the function, so that each inner cycle is in one piece.
  void planWithin(const Cycle *Outer) {
    for (BasicBlock *Block : Order) {
      if (Entries.contains(Block) || (Outer && !Outer->contains(Block)))
        continue;
      const Cycle *Inner = Cycles.getCycle(Block);
      if (Inner == Outer) {
        planBlock(*Block);
        continue;
      }
      while (Inner->getParentCycle() != Outer)
        Inner = Inner->getParentCycle();
      planWithin(Inner);
      // Lanes that go round again wait for the rest of the iteration.
      Entries[Inner->getHeader()]->Order = ++Whole.LastOrder;
    }
  }

private:
  void planBlock(BasicBlock &Block) {
    B.SetInsertPoint(&Block, Block.getFirstInsertionPt());
    CountPoint &Entry = *(Entries[&Block] = &addPoint(Kind::Block, {}));
    const Stock &Held = Blocks[&Block];
    Entry.Barriers = Held.Barriers;
    Entry.Atomics = Held.Atomics;
    for (const auto &[Where, Instructions] : Held.Runs)
      Entry.Lines.push_back({&newSite(Where), Instructions});
    for (Instruction &I : Block)
      if (Original.contains(&I))
        planInstruction(I);
  }

  void planInstruction(Instruction &I) {
    B.SetInsertPoint(&I);
    const auto Access = [&](Kind What, Value *Pointer, Value *Bytes) {
      if (mayBeGlobal(Pointer))
        addPoint(What, I.getDebugLoc(), {Pointer, Bytes});
    };
    const auto SizeOf = [&](const Value *V) {
      return B.getInt64(Layout.getTypeStoreSize(V->getType()));
    };
    if (auto *Load = dyn_cast<LoadInst>(&I)) {
      Access(Kind::Read, Load->getPointerOperand(), SizeOf(Load));
    } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
      Access(Kind::Write, Store->getPointerOperand(), SizeOf(Store->getValueOperand()));
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I)) {
      Access(Kind::Write, I.getOperand(0), SizeOf(I.getOperand(1)));
    } else if (auto *Bulk = dyn_cast<MemIntrinsic>(&I)) {
      if (auto *Copy = dyn_cast<MemTransferInst>(Bulk))
        Access(Kind::Read, Copy->getRawSource(), Copy->getLength());
      Access(Kind::Write, Bulk->getRawDest(), Bulk->getLength());
    } else if (callsDeviceCode(I)) {
      addPoint(Kind::Call, I.getDebugLoc());
    } else if (isa<ReturnInst>(I)) {
      addPoint(Kind::Return, I.getDebugLoc());
    }
  }

  /// \p Range is an address and a size, or empty.
  CountPoint &addPoint(Kind What, const DebugLoc &Where, ArrayRef<Value *> Range = {}) {
    CountPoint &Point = Table.CountPoints.emplace_back(What, &newSite(Where), ++Whole.LastOrder);
    SmallVector<Value *, 3> Operands{B.getInt64(reinterpret_cast<uint64_t>(&Point))};
    append_range(Operands, Range);
    Operands.resize(3, B.getInt64(0));
    call(passPoint, *Point.At, Operands);
    return Point;
  }

  CountPlanner &Whole;
  Stocks &Blocks;
  const DenseSet<const Instruction *> Original;
  ReversePostOrderTraversal<Function *> Order;
  CycleInfo Cycles;
  DenseMap<const BasicBlock *, CountPoint *> Entries;
};

void CountPlanner::takeStock(Function &F, const Dialect &Vendor) {
  AssumptionCache Assumptions(F);
  SmallPtrSet<const Value *, 8> OnlyAssumed;
  CodeMetrics::collectEphemeralValues(&F, &Assumptions, OnlyAssumed);
  for (const BasicBlock &Block : F) {
    Stock &Held = Waiting[&F][&Block];
    for (const Instruction &I : Block) {
      if (isFree(I) || OnlyAssumed.contains(&I))
        continue;
      if (Held.Runs.empty() || Held.Runs.back().first != I.getDebugLoc().get())
        Held.Runs.emplace_back(I.getDebugLoc().get(), 0);
      ++Held.Runs.back().second;
      Held.Barriers += isBarrier(I, Vendor);
      Held.Atomics += isa<AtomicRMWInst, AtomicCmpXchgInst>(I);
    }
  }
}

void CountPlanner::instrument(Function &F, ArrayRef<Instruction *> Original, SiteTable &Table) {
  if (Waiting.contains(&F))
    FunctionPlanner(*this, F, Original, Table).planWithin(nullptr);
  Waiting.erase(&F);
}

} // namespace ferry::sim
