#include "utils/compiler/passes/kernels/lane_loop.h"

#include "utils/compiler/passes/common/notes.h"
#include "utils/compiler/passes/kernels/loop_accesses.h"
#include "utils/compiler/passes/kernels/reduction_call.h"
#include "utils/compiler/passes/kernels/stack_variables.h"
#include "utils/compiler/passes/kernels/team_variables.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace ferry::passes {
namespace {

using namespace PatternMatch;

constexpr StringRef Independent = "llvm.loop.parallel_accesses";
/// A loop that is known to be shorter leaves most lanes idle.
constexpr uint64_t FewestIterations = 16;
/// With fewer, the barriers between rounds cost more than the lanes gain.
constexpr uint64_t FewestLanes = 4;

/// Makes the index of \p Counted, whose test is \p Test, start at zero.
void startAtZero(const CountedLoop &Counted, ICmpInst &Test) {
  PHINode &Index = *Counted.Index;
  Value *Start = Index.getIncomingValueForBlock(Counted.before());
  if (match(Start, m_Zero()))
    return;
  Constant *Zero = ConstantInt::get(Index.getType(), 0),
           *One = ConstantInt::get(Index.getType(), 1);
  IRBuilder<> Builder(Counted.before()->getTerminator());
  Value *Span = Builder.CreateSub(Test.getOperand(1), Start);
  Value *Count = Builder.CreateSelect(
      Builder.CreateICmp(Test.getPredicate(), Start, Test.getOperand(1)),
      ICmpInst::isLE(Test.getPredicate()) ? Builder.CreateAdd(Span, One) : Span, Zero);
  for (Use *Each : to_vector(make_pointer_range(Index.uses()))) {
    auto *Merge = dyn_cast<PHINode>(Each->getUser());
    Builder.SetInsertPoint(Merge ? Merge->getIncomingBlock(*Each)->getTerminator()
                                 : cast<Instruction>(Each->getUser()));
    Each->set(Builder.CreateAdd(Start, &Index));
  }
  Builder.SetInsertPoint(Counted.Test);
  Counted.Test->setCondition(Builder.CreateICmpULT(&Index, Count));
  Builder.SetInsertPoint(Counted.latch()->getTerminator());
  Index.setIncomingValueForBlock(Counted.before(), Zero);
  Index.setIncomingValueForBlock(Counted.latch(), Builder.CreateNUWAdd(&Index, One));
}

/// The loop's index, if it counts up to a bound that is known before. It then starts at zero.
std::optional<CountedLoop> countedLoop(Loop &Blocks, LoopInfo &Loops) {
  auto *Test = dyn_cast<ICmpInst>(Blocks.getHeader()->getTerminator()->getOperand(0));
  if (!Test || !(ICmpInst::isLT(Test->getPredicate()) || ICmpInst::isLE(Test->getPredicate())))
    return std::nullopt;
  const auto Counted = CountedLoop::of(Test->getOperand(0), Loops);
  bool Moved = false;
  if (!Counted || Counted->Blocks != &Blocks || !Counted->countsByOne() ||
      !Blocks.makeLoopInvariant(Test->getOperand(1), Moved))
    return std::nullopt;
  startAtZero(*Counted, *Test);
  return Counted;
}

bool isShort(const CountedLoop &Counted) {
  const auto *Bound =
      dyn_cast<ConstantInt>(cast<ICmpInst>(Counted.Test->getCondition())->getOperand(1));
  return Bound && Bound->getValue().ult(FewestIterations - 1);
}

/// One that is declared in the loop, or that only the loop uses and all iterations write at one
/// place.
bool isPrivate(AllocaInst &Variable, const Usage &Uses, const CountedLoop &Counted) {
  const auto IsInside = [&](const User *Each) {
    return Counted.Blocks->contains(cast<Instruction>(Each));
  };
  if (any_of(Variable.users(),
             [&](const User *Each) { return isa<LifetimeIntrinsic>(Each) && IsInside(Each); }))
    return true;
  const auto Stores = make_filter_range(Uses.All, IsaPred<StoreInst>);
  return all_of(Uses.All, IsInside) &&
         (Stores.empty() || any_of(Stores, [&](const Instruction *Each) {
            return strideOf(*getLoadStorePointerOperand(Each), Counted) == 0;
          }));
}

/// Whether the lanes can share one copy. The private copy of an array in a `reduction` clause looks
/// like any other array of the team's, but that several iterations update one element.
bool canShare(const Usage &Uses, const CountedLoop &Counted) {
  const auto Inside = filter_to_vector(
      Uses.All, [&](const Instruction *Each) { return Counted.Blocks->contains(Each); });
  const auto Reads = [&](const Instruction *Each) {
    return is_contained(Uses.Reads, Each) && !is_contained(Uses.Writes, Each);
  };
  return all_of(Inside, Reads) || all_of(Inside, [&](Instruction *Each) {
           Value *Address = getLoadStorePointerOperand(Each);
           const bool IsWriteOnly = none_of(Inside, Reads);
           return Address && (isa<LoadInst>(Each) || is_contained(Uses.Writes, Each)) &&
                  (IsWriteOnly || neverRepeats(*Address, Counted));
         });
}

/// Returns whether each is private or can be shared.
bool sortVariables(Draft &Kernel, LaneLoop &Found) {
  const auto IsInside = [&](const Instruction *Each) {
    return Found.Counted.Blocks->contains(Each);
  };
  for (Instruction &I : Kernel.F.getEntryBlock())
    if (auto *Variable = dyn_cast<AllocaInst>(&I)) {
      const Usage Uses = usageOf(Kernel, *Variable);
      // The variables of a region are its threads' own.
      if (all_of(Uses.All,
                 [&](const Instruction *Each) { return Kernel.scopeOf(*Each).Level > 0; }) &&
          !isPinned(*Variable))
        continue;
      if (any_of(Uses.All, IsInside) && isPrivate(*Variable, Uses, Found.Counted))
        Found.Private.push_back(Variable);
      else if (!canShare(Uses, Found.Counted))
        return false;
      else if (any_of(Uses.Writes, IsInside))
        Found.Shared.push_back(Variable);
    }
  // Those that did not fit the stack are one for the team, wherever they are declared.
  return none_of(callsIn(Kernel.F, AllocateShared),
                 [&](const CallInst *Each) { return Kernel.scopeOf(*Each).Level == 0; });
}

/// Something that needs the whole team, or iterations in order.
Instruction *constructIn(Draft &Kernel, const Loop &Blocks) {
  for (BasicBlock *Block : Blocks.blocks())
    for (Instruction &I : *Block)
      if (const auto *Call = dyn_cast<CallInst>(&I);
          Call && (isCallOf(I, markers::Start) ||
                   Call->getCalledOperand()->getName().starts_with("__captured_stmt") ||
                   (roleOf(I) == Role::None && Kernel.Reaches.Level.from(*Call))))
        return &I;
  return nullptr;
}

/// Sets the pace that the loop's dependences need. Returns a store for which none will do, or null.
const Instruction *findPace(Draft &Kernel, LaneLoop &Found) {
  Loop &Blocks = *Found.Counted.Blocks;
  const DominatorTree &Tree = Kernel.Analyses.getResult<DominatorTreeAnalysis>(Kernel.F);
  const LoopInfo &Loops = Kernel.Analyses.getResult<LoopAnalysis>(Kernel.F);
  const auto Meetings = meetingsIn(Found.Counted, Kernel.Analyses, [&](const Value &Object) {
    return is_contained(Found.Private, &Object);
  });
  Pace &Kept = Found.Kept;
  if (!Meetings.empty() || !findOptionMDForLoop(&Blocks, Independent))
    Kept.Lanes = getIntLoopAttribute(&Blocks, notes::SimdWidth, AllThreads);
  for (const auto &[Store, Other, Distance] : Meetings) {
    const bool CanIsolate = Loops.getLoopFor(Store->getParent()) == &Blocks &&
                            Tree.dominates(Store->getParent(), Found.Counted.latch());
    const bool PointsForward =
        !Distance || (*Distance > 0 ? Tree.dominates(Other, Store) : Tree.dominates(Store, Other));
    if (Distance && (!CanIsolate || !PointsForward || uint64_t(std::abs(*Distance)) >= Kept.Lanes))
      Kept.Lanes = std::min<uint64_t>(Kept.Lanes, std::abs(*Distance));
    else if (!CanIsolate)
      return Store;
    else if (!is_contained(Kept.Stores, Store))
      Kept.Stores.push_back(Store);
    if (Kept.Lanes < FewestLanes)
      return Store;
  }
  sort(Kept.Stores,
       [&](const Instruction *A, const Instruction *B) { return Tree.dominates(A, B); });
  return nullptr;
}

std::optional<LaneLoop> laneLoopOf(Draft &Kernel, Loop &Blocks, SmallVectorImpl<Remark> &Remarks) {
  if (!allowsLanes(Blocks) || Kernel.scopeOf(*Blocks.getHeader()).By != Runner::Team)
    return std::nullopt;
  const auto Counted = countedLoop(Blocks, Kernel.Analyses.getResult<LoopAnalysis>(Kernel.F));
  if (!Counted || isShort(*Counted))
    return std::nullopt;
  const auto Decline = [&](const DebugLoc &Where, const char *Reason) {
    Remarks.push_back({Reason, Where});
    return std::nullopt;
  };
  if (const Instruction *Construct = constructIn(Kernel, Blocks))
    return isCallOf(*Construct, markers::Start)
               ? std::nullopt
               : Decline(Construct->getDebugLoc(), "it holds another construct");
  LaneLoop Found{*Counted, {}, {}, {}, {}};
  for (Instruction &I : *Blocks.getHeader()) {
    auto *Phi = dyn_cast<PHINode>(&I);
    if (Phi == Counted->Index ||
        (!Phi && !I.mayHaveSideEffects() && !I.isUsedOutsideOfBlock(I.getParent())))
      continue;
    const auto Carried = Phi ? CarriedValue::of(*Phi, Blocks) : std::nullopt;
    if (!Carried)
      return Decline(Blocks.getStartLoc(), "it carries a variable that is not a sum, a product, a "
                                           "minimum, a maximum or a bitwise reduction");
    Found.Carried.push_back(*Carried);
  }
  if (!sortVariables(Kernel, Found))
    return Decline(Blocks.getStartLoc(),
                   "its iterations may update the same local array or object");
  if (const Instruction *Store = findPace(Kernel, Found))
    return Decline(Store->getDebugLoc(), "another iteration may use what this stores");
  return Found;
}

/// Whether all that the kernel writes outside \p Blocks is right for every thread to write.
bool writesOnlyResults(Draft &Kernel, const Loop &Blocks, const Value *LastFlag) {
  const DominatorTree &Tree = Kernel.Analyses.getResult<DominatorTreeAnalysis>(Kernel.F);
  SmallVector<const BasicBlock *> ByOne;
  for (CallInst *Call : teamsReductionsIn(Kernel.F))
    if (const auto Reduction = ReductionCall::of(*Call))
      ByOne.push_back(Reduction->Branch->getSuccessor(0));
  for (const BasicBlock &Block : Kernel.F)
    if (BasicBlock *Then = nullptr, *Else = nullptr;
        match(Block.getTerminator(),
              m_Br(m_SpecificICmp(ICmpInst::ICMP_NE, m_Load(m_Specific(LastFlag)), m_Zero()), Then,
                   Else)))
      ByOne.push_back(Then);
  return all_of(instructions(Kernel.F), [&](const Instruction &I) {
    return Blocks.contains(&I) || isRepeatable(Kernel, I) ||
           (isa<CallInst>(I) &&
            cast<CallInst>(I).getCalledOperand()->getName().starts_with("__kmpc_")) ||
           any_of(ByOne,
                  [&](const BasicBlock *Each) { return Tree.dominates(Each, I.getParent()); });
  });
}

} // namespace

bool allowsLanes(const Loop &Blocks) {
  return findOptionMDForLoop(&Blocks, Independent) ||
         uint64_t(getIntLoopAttribute(&Blocks, notes::SimdWidth)) >= FewestLanes;
}

std::optional<LaneLoop> bestLaneLoop(Draft &Kernel, Loop &Nest, SmallVectorImpl<Remark> &Remarks) {
  std::optional<LaneLoop> Best;
  for (Loop *Inner : Nest)
    if (auto Found = bestLaneLoop(Kernel, *Inner, Remarks); Found && !Best)
      Best = std::move(Found);
  std::optional<LaneLoop> Own = laneLoopOf(Kernel, Nest, Remarks);
  const bool PrefersOwn = Own && (!Best || trafficOf(*Best->Counted.Blocks, Own->Counted) <
                                               trafficOf(*Best->Counted.Blocks, Best->Counted));
  return PrefersOwn ? Own : Best;
}

bool shouldSpread(Draft &Kernel, const CountedLoop &OverTeams, const Value *LastFlag) {
  if (!(Kernel.LoopTraits & (notes::IsWholeLoop | notes::IsWholeSimd)) ||
      !Kernel.regions().empty() || !writesOnlyResults(Kernel, *OverTeams.Blocks, LastFlag))
    return false;
  if (Kernel.LoopTraits & notes::IsWholeSimd)
    return (Kernel.LoopTraits & notes::HasAnyTeams) ||
           meetingsIn(OverTeams, Kernel.Analyses, [](const Value &Object) {
             return isa<AllocaInst>(Object);
           }).empty();
  SmallVector<Remark> Ignored;
  return none_of(*OverTeams.Blocks, [&](Loop *Inner) {
    const std::optional<LaneLoop> Best = bestLaneLoop(Kernel, *Inner, Ignored);
    return Best && trafficOf(*Best->Counted.Blocks, Best->Counted) <=
                       trafficOf(*Best->Counted.Blocks, OverTeams);
  });
}

} // namespace ferry::passes
