#include "utils/compiler/passes/kernels/accesses.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace ferry::passes {
namespace {

bool synchronizes(const Instruction &I) {
  return roleOf(I) == Role::Barrier || roleOf(I) == Role::Publish;
}

class Placer {
public:
  Placer(Draft &Kernel, const InstructionSet &ByLeader)
      : Kernel(Kernel), Map(Kernel, ByLeader),
        Loops(Kernel.Analyses.getResult<LoopAnalysis>(Kernel.F)),
        Order(to_vector(ReversePostOrderTraversal(&Kernel.F))) {
    for (const auto [Index, Block] : enumerate(Order))
      Rank[Block] = Index;
  }

  void run() {
    for (BasicBlock *Block : Order)
      separateWithin(*Block);
    SmallVector<CallInst *> BetweenRounds;
    for (BasicBlock *Header : Order)
      for (BasicBlock *Latch : predecessors(Header))
        if (IRBuilder<> Builder(Latch->getTerminator());
            isSequentialBackEdge(Latch, Header) &&
            Map.conflict(before(*Latch->getTerminator(), /*GoesRound=*/true),
                         from(Header->front())))
          BetweenRounds.push_back(Draft::barrier(Builder));
    // An explicit one stays, so that the checker can report the threads that miss it.
    for (CallInst *Barrier : callsIn(Kernel.F, markers::Barrier))
      if (cast<ConstantInt>(Barrier->getArgOperand(1))->isZero() &&
          !Map.conflict(before(*Barrier, /*GoesRound=*/true), from(*Barrier->getNextNode())))
        replaceCall(*Barrier);
    for (const Loop *Each : Loops.getLoopsInPreorder())
      keepLanesTogether(*Each);
    for (CallInst *Barrier : BetweenRounds)
      skipAfterLastRound(*Barrier);
  }

private:
  bool isSequentialBackEdge(const BasicBlock *From, const BasicBlock *To) const {
    return Kernel.repeatsCode() && Rank.contains(From) && Rank.contains(To) &&
           Rank.at(To) <= Rank.at(From) && Kernel.scopeOf(*To).By == Runner::Team;
  }

  bool isOver(const BasicBlock &Header, const Instruction &Point) const {
    return Loops.isLoopHeader(&Header) && !Loops.getLoopFor(&Header)->contains(&Point);
  }

  /// The accesses that can come before \p Point with no barrier between. Unless it \p GoesRound, it
  /// leaves out earlier rounds of the sequential loops around \p Point.
  Accesses before(const Instruction &Point, bool GoesRound) const {
    Accesses Found;
    SmallVector<const Instruction *> Pending{&Point};
    SmallPtrSet<const BasicBlock *, 16> Seen;
    while (!Pending.empty()) {
      const Instruction *End = Pending.pop_back_val(), *I = End->getPrevNode();
      for (; I && !synchronizes(*I); I = I->getPrevNode())
        Map.add(*I, Found);
      if (!I)
        for (const BasicBlock *Earlier : predecessors(End->getParent()))
          if ((GoesRound || !isSequentialBackEdge(Earlier, End->getParent()) ||
               isOver(*End->getParent(), Point)) &&
              Seen.insert(Earlier).second)
            Pending.push_back(Earlier->getTerminator());
    }
    return Found;
  }

  /// The accesses from \p Point to the next barrier.
  Accesses from(const Instruction &Point, bool StaysInRegion = false) const {
    Accesses Found;
    SmallVector<const Instruction *> Pending{&Point};
    SmallPtrSet<const BasicBlock *, 16> Seen;
    while (!Pending.empty())
      for (const Instruction *I = Pending.pop_back_val(); I; I = I->getNextNode()) {
        Map.add(*I, Found);
        if (synchronizes(*I))
          break;
        if (I->isTerminator())
          for (const BasicBlock *Next : successors(I))
            if ((!StaysInRegion || Kernel.scopeOf(*Next).Level > 0) && Seen.insert(Next).second)
              Pending.push_back(&Next->front());
      }
    return Found;
  }

  /// What \p I stands for, if the whole team gets to it together.
  Accesses unitAt(const Instruction &I) const {
    Accesses Unit;
    const bool IsSequential = Kernel.scopeOf(I).By == Runner::Team && Kernel.repeatsCode();
    if (IsSequential && isCallOf(I, markers::Start))
      return from(I, /*StaysInRegion=*/true);
    if (IsSequential || roleOf(I) == Role::Publish)
      Map.add(I, Unit);
    return Unit;
  }

  void separateWithin(BasicBlock &Block) {
    std::optional<Accesses> Pending;
    for (Instruction &I : Block) {
      const Accesses Unit = unitAt(I);
      if (!Pending && !Unit.empty())
        Pending = before(I, /*GoesRound=*/false);
      if (!Pending)
        continue;
      const bool Conflicts = Map.conflict(*Pending, Unit);
      if (IRBuilder<> Builder(&I); Conflicts)
        Draft::barrier(Builder);
      if (Conflicts || synchronizes(I))
        Pending->clear();
      if (!synchronizes(I))
        Map.add(I, *Pending);
    }
  }

  /// The optimizer would join thread 0's work at the end of a round to that at the start of the
  /// next. The other lanes would then have a loop of their own, and go round it without thread 0.
  static void keepLanesTogether(const Loop &Rounds) {
    if (none_of(Rounds.blocks(),
                [](const BasicBlock *Block) { return any_of(*Block, synchronizes); }))
      return;
    SmallVector<BasicBlock *> Latches;
    Rounds.getLoopLatches(Latches);
    for (BasicBlock *Latch : Latches)
      if (IRBuilder<> Builder(Latch->getTerminator());
          !Latch->getTerminator()->getPrevNode() ||
          !synchronizes(*Latch->getTerminator()->getPrevNode()))
        Draft::call(Builder, markers::KeepTogether, Builder.getVoidTy());
  }

  /// \p Barrier ends the body of a loop. A strided loop knows there whether another round follows.
  void skipAfterLastRound(CallInst &Barrier) {
    BasicBlock *Latch = Barrier.getParent(), *Header = Latch->getSingleSuccessor();
    const auto *Test = Header ? dyn_cast<BranchInst>(Header->getTerminator()) : nullptr;
    const auto *Runs =
        Test && Test->isConditional() ? dyn_cast<PHINode>(Test->getCondition()) : nullptr;
    if (!Runs || Runs->getParent() != Header ||
        any_of(*Header, [](const Instruction &I) { return I.mayReadOrWriteMemory(); }) ||
        Map.conflict(before(Barrier, /*GoesRound=*/true), from(Test->getSuccessor(1)->front())))
      return;
    IRBuilder<> Builder(&Barrier);
    branchIf(Builder, Runs->getIncomingValueForBlock(Latch));
    Barrier.moveBefore(Builder.GetInsertPoint());
    Kernel.findScopes();
  }

  Draft &Kernel;
  AccessMap Map;
  const LoopInfo &Loops;
  SmallVector<BasicBlock *> Order;
  DenseMap<const BasicBlock *, size_t> Rank;
};

} // namespace

void placeBarriers(Draft &Kernel, const InstructionSet &ByLeader) {
  Placer(Kernel, ByLeader).run();
  if (none_of(instructions(Kernel.F), synchronizes))
    return;
  // The optimizer would move the accesses through a `restrict` pointer across the barriers.
  Accesses All;
  const AccessMap Map(Kernel, ByLeader);
  for (const Instruction &I : instructions(Kernel.F))
    Map.add(I, All);
  for (Argument &Each : Kernel.F.args())
    if (any_of(All, [&](const Access &Made) { return Made.Writes && Made.Object == &Each; }))
      Each.removeAttr(Attribute::NoAlias);
}

} // namespace ferry::passes
