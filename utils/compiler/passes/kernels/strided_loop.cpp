#include "utils/compiler/passes/kernels/strided_loop.h"

#include "utils/compiler/passes/kernels/collapse.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace ferry::passes {
namespace {

/// In instructions, before they are optimized.
constexpr size_t LargestLightBody = 200;
/// A 32-bit index cannot overflow in a step that is no longer than this.
constexpr uint64_t LongestNarrowStride = 1U << 31;

struct Position {
  Value *First, *Stride, *TakesPart;
};

/// Teams that would make the stride longer than \p Longest get no iterations.
Position positionIn(Draft &Kernel, IRBuilder<> &Builder, Workers Among, Type *Integer,
                    uint64_t Longest) {
  const Scope &In = Kernel.scopeOf(*Builder.GetInsertBlock());
  Value *Id = Builder.getInt32(0), *Size = Builder.getInt32(1), *TakesPart = Builder.getTrue();
  if (Among != Workers::Teams)
    std::tie(Id, Size) = Draft::placeIn(In, Builder);
  if (Among == Workers::ThreadsOfAllTeams && In.Level == 0 && In.By == Runner::Threads)
    std::tie(Id, Size) = std::pair(Draft::threadId(Builder), Draft::threads(Builder));
  Id = Builder.CreateZExt(Id, Integer);
  Size = Builder.CreateZExt(Size, Integer);
  if (Among == Workers::Threads)
    return {Id, Size, TakesPart};
  Value *Team = Draft::ask(Builder, "__ferry_team_id"),
        *Teams = Draft::ask(Builder, "__ferry_team_count");
  if (const uint64_t Most = Longest / (Among == Workers::Teams ? 1 : Kernel.BlockLimit);
      Most < INT32_MAX) {
    TakesPart = Builder.CreateICmpULT(Team, Builder.getInt32(Most));
    Teams = Builder.CreateBinaryIntrinsic(Intrinsic::umin, Teams, Builder.getInt32(Most));
  }
  return {Builder.CreateAdd(Builder.CreateMul(Builder.CreateZExt(Team, Integer), Size), Id),
          Builder.CreateNUWMul(Builder.CreateZExt(Teams, Integer), Size), TakesPart};
}

bool isLight(const Loop &Blocks) {
  size_t Size = 0;
  for (const BasicBlock *Block : Blocks.blocks())
    for (const Instruction &I : *Block)
      Size += isa<CallInst>(I) && !isa<IntrinsicInst>(I) && roleOf(I) == Role::None
                  ? LargestLightBody
                  : 1;
  return Blocks.isInnermost() && Size <= LargestLightBody;
}

} // namespace

std::optional<CountedLoop> CountedLoop::of(Value *Index, LoopInfo &Loops) {
  auto *Phi = dyn_cast_or_null<PHINode>(Index);
  if (!Phi || !Loops.isLoopHeader(Phi->getParent()))
    return std::nullopt;
  Loop *Blocks = Loops.getLoopFor(Phi->getParent());
  auto *Test = dyn_cast<BranchInst>(Phi->getParent()->getTerminator());
  if (!Blocks->getLoopPreheader() || !Blocks->getLoopLatch() || !Test || !Test->isConditional() ||
      Blocks->contains(Test->getSuccessor(1)))
    return std::nullopt;
  SmallVector<Loop::Edge> Exits;
  Blocks->getExitEdges(Exits);
  // A failed assertion does not count as leaving.
  if (any_of(Exits, [&](Loop::Edge Exit) {
        return Exit.first != Phi->getParent() &&
               (!isa<UnreachableInst>(Exit.second->getTerminator()) ||
                !Exit.second->getSinglePredecessor());
      }))
    return std::nullopt;
  return CountedLoop(*Blocks, *Phi);
}

bool CountedLoop::countsByOne() const {
  using namespace PatternMatch;
  return match(Index->getIncomingValueForBlock(latch()), m_Add(m_Specific(Index), m_One()));
}

void makeStrided(Draft &Kernel, PHINode &Index, const Iterations &Dealt) {
  const CountedLoop Loop{*Kernel.analyze<LoopAnalysis>().getLoopFor(Index.getParent()), Index};
  if (Dealt.Among == Workers::ThreadsOfAllTeams) {
    Kernel.HasFlatLoop = true;
    Kernel.IsLight &= isLight(*Loop.Blocks);
  }
  const Collapse Digits(Loop, Dealt.Count, Kernel.Analyses);
  Type *Integer = Loop.Index->getType();
  const bool IsNarrow = Integer->getIntegerBitWidth() < 64;
  IRBuilder<> Before(Loop.before()->getTerminator());
  const auto [First, Stride, TakesPart] = positionIn(Kernel, Before, Dealt.Among, Integer,
                                                     Digits     ? Collapse::LongestStride
                                                     : IsNarrow ? LongestNarrowStride
                                                                : UINT64_MAX);

  IRBuilder<> Latch(Loop.latch()->getTerminator());
  // No machine gets through the 2^63 iterations after which a wide index would overflow.
  const bool MayOverflow = IsNarrow && !Dealt.IsSigned;
  Value *Next = Latch.CreateAdd(Loop.Index, Stride, "", /*HasNUW=*/!MayOverflow);
  Value *HasNext =
      MayOverflow ? Latch.CreateICmpULT(Loop.Index, Before.CreateBinaryIntrinsic(
                                                        Intrinsic::usub_sat, Dealt.Count, Stride))
                  : Latch.CreateICmpULT(Next, Dealt.Count);
  if (Value *ByDigits = Digits ? Digits.rewrite(First, Stride) : nullptr)
    HasNext = ByDigits;
  if (Dealt.LastFlag) {
    Value *Last = Before.CreateSub(Dealt.Count, ConstantInt::get(Integer, 1));
    Latch.CreateStore(Latch.CreateZExt(Latch.CreateICmpEQ(Loop.Index, Last), Latch.getInt32Ty()),
                      Dealt.LastFlag);
  }
  Loop.Index->setIncomingValueForBlock(Loop.before(), First);
  Loop.Index->setIncomingValueForBlock(Loop.latch(), Next);

  PHINode *Runs = IRBuilder<>(Loop.Index).CreatePHI(Before.getInt1Ty(), 2);
  Runs->addIncoming(Before.CreateAnd(Before.CreateICmpULT(First, Dealt.Count), TakesPart),
                    Loop.before());
  Runs->addIncoming(HasNext, Loop.latch());
  Loop.Test->setCondition(Runs);
  // Unrolling would divide by the stride, and a worker has few iterations.
  Loop.latch()->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
  Loop.Blocks->setLoopAlreadyUnrolled();
}

} // namespace ferry::passes
