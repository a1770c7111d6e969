#include "utils/compiler/passes/kernels/loop_accesses.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace ferry::passes {
namespace {

constexpr uint64_t SectorBytes = 32;

class Strides {
public:
  /// With \p IsExact it gives only strides that hold in every iteration.
  explicit Strides(const CountedLoop &Loop, bool IsExact = false)
      : Loop(Loop), IsExact(IsExact), Known{{Loop.Index, 1}} {}

  std::optional<int64_t> of(const Value *V) {
    const auto *I = dyn_cast<Instruction>(V);
    if (!I || !Loop.Blocks->contains(I))
      return 0;
    // An inner loop's own variables do not move with this one.
    if (const auto [Entry, IsNew] = Known.try_emplace(V, 0); !IsNew)
      return Entry->second;
    const std::optional<int64_t> Found = compute(*I);
    return Known[V] = Found;
  }

private:
  static std::optional<int64_t> sum(std::optional<int64_t> A, std::optional<int64_t> B,
                                    uint64_t Scale) {
    return A && B ? std::optional<int64_t>(*A + *B * Scale) : std::nullopt;
  }

  std::optional<int64_t> compute(const Instruction &I) {
    using namespace PatternMatch;
    const Value *A = nullptr, *B = nullptr;
    const APInt *Factor = nullptr;
    if (match(&I, m_Add(m_Value(A), m_Value(B))))
      return sum(of(A), of(B), 1);
    if (match(&I, m_Sub(m_Value(A), m_Value(B))))
      return sum(of(A), of(B), -1);
    if (match(&I, m_c_Mul(m_Value(A), m_APInt(Factor))) && Factor->isSignedIntN(32))
      return sum(0, of(A), Factor->getSExtValue());
    if (match(&I, m_Shl(m_Value(A), m_APInt(Factor))) && Factor->ult(32))
      return sum(0, of(A), uint64_t{1} << Factor->getZExtValue());
    if (IsExact && !isa<SExtInst, ZExtInst, AddrSpaceCastInst, GetElementPtrInst>(I))
      return std::nullopt;
    // The innermost of collapsed loops moves, and the others seldom do.
    if (isa<CastInst>(I) || I.getOpcode() == Instruction::URem)
      return of(I.getOperand(0));
    if (I.getOpcode() == Instruction::UDiv && I.getOperand(0) == Loop.Index)
      return 0;
    if (const auto *Address = dyn_cast<GEPOperator>(&I))
      return compute(*Address, I.getDataLayout());
    if (isa<PHINode>(I))
      return of(I.getOperand(0)) == 0 ? of(I.getOperand(1 % I.getNumOperands()))
                                      : of(I.getOperand(0));
    return all_of(I.operands(), [&](const Value *Each) { return of(Each) == 0; }) ? std::optional(0)
                                                                                  : std::nullopt;
  }

  std::optional<int64_t> compute(const GEPOperator &Address, const DataLayout &Layout) {
    const unsigned Bits = Layout.getIndexTypeSizeInBits(Address.getType());
    SmallMapVector<Value *, APInt, 4> Indices;
    APInt Fixed(Bits, 0);
    if (!Address.collectOffset(Layout, Bits, Indices, Fixed))
      return std::nullopt;
    std::optional<int64_t> Total = of(Address.getPointerOperand());
    for (const auto &[Index, Bytes] : Indices)
      Total = sum(Total, of(Index), Bytes.getSExtValue());
    return Total;
  }

  const CountedLoop &Loop;
  const bool IsExact;
  DenseMap<const Value *, std::optional<int64_t>> Known;
};

SmallVector<Instruction *> plainAccessesIn(const Loop &Body) {
  SmallVector<Instruction *> Found;
  for (BasicBlock *Block : Body.blocks())
    for (Instruction &I : *Block)
      if (isa<LoadInst, StoreInst>(I) && !I.isAtomic())
        Found.push_back(&I);
  return Found;
}

/// Two pointers that are loaded from one place count as one.
bool haveOneBase(const Value *A, const Value *B) {
  A = getUnderlyingObject(A, /*MaxLookup=*/0);
  B = getUnderlyingObject(B, /*MaxLookup=*/0);
  return A == B || (isa<LoadInst>(A) && isa<LoadInst>(B) &&
                    getLoadStorePointerOperand(A) == getLoadStorePointerOperand(B));
}

uint64_t bytesOf(Instruction &Access) {
  return Access.getDataLayout().getTypeStoreSize(getLoadStoreType(&Access));
}

} // namespace

std::optional<int64_t> strideOf(const Value &V, const CountedLoop &Loop) {
  return Strides(Loop).of(&V);
}

bool neverRepeats(const Value &Address, const CountedLoop &Loop) {
  return Strides(Loop, /*IsExact=*/true).of(&Address).value_or(0) != 0;
}

uint64_t trafficOf(const llvm::Loop &Body, const CountedLoop &Loop) {
  Strides Along(Loop);
  uint64_t Bytes = 0;
  for (const Instruction *Access : plainAccessesIn(Body))
    Bytes += std::min<uint64_t>(
        std::abs(Along.of(getLoadStorePointerOperand(Access)).value_or(SectorBytes)), SectorBytes);
  return Bytes;
}

SmallVector<Meeting> meetingsIn(const CountedLoop &Loop, FunctionAnalysisManager &Analyses,
                                function_ref<bool(const Value &)> IsPrivate) {
  ScalarEvolution &Evolution =
      Analyses.getResult<ScalarEvolutionAnalysis>(*Loop.Index->getFunction());
  const SmallVector<Instruction *> Accesses = plainAccessesIn(*Loop.Blocks);
  Strides Along(Loop);
  SmallVector<Meeting> Found;
  for (Instruction *Store : Accesses) {
    Value *Written = getLoadStorePointerOperand(Store);
    if (!isa<StoreInst>(Store) || IsPrivate(*getUnderlyingObject(Written, /*MaxLookup=*/0)))
      continue;
    const std::optional<int64_t> Stride = Along.of(Written);
    if (Stride == 0) {
      Found.push_back({Store, Store, -1});
      continue;
    }
    for (Instruction *Other : Accesses) {
      Value *Address = getLoadStorePointerOperand(Other);
      if (Address == Written || !haveOneBase(Address, Written))
        continue;
      const std::optional<APInt> Apart =
          Address->getType() == Written->getType()
              ? Evolution.computeConstantDifference(Evolution.getSCEV(Address),
                                                    Evolution.getSCEV(Written))
              : std::nullopt;
      if (Apart && Apart->isZero())
        continue;
      if (!Apart || !Stride) {
        Found.push_back({Store, Other, std::nullopt});
        continue;
      }
      const int64_t Bytes = Apart->getSExtValue(), Step = std::abs(*Stride);
      const auto Size = int64_t(std::max(bytesOf(*Store), bytesOf(*Other)));
      const int64_t Iterations = std::max<int64_t>(std::abs(Bytes) - Size, 0) / Step + 1;
      if (std::abs(Bytes) + Size > Step)
        Found.push_back({Store, Other, (Bytes > 0) == (*Stride > 0) ? Iterations : -Iterations});
    }
  }
  return Found;
}

} // namespace ferry::passes
