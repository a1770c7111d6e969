#include "utils/compiler/frontend/nonrectangular_loops.h"

using namespace clang;

namespace ferry::frontend {
namespace {

/// Decides whether the body runs, and leaves the loops' variables at the values that it runs with.
Expr *chooseIteration(const Builder &B, OMPLoopDirective &Loop) {
  Expr *IsInside = B.number(1);
  for (Expr *Each : Loop.finals_conditions())
    if (Each)
      IsInside = B.test(IsInside, BO_LAnd, Each);
  Expr *Index = Loop.getIterationVariable();
  const auto MoveTo = [&](Expr *NewIndex) {
    SmallVector<Stmt *> Steps{B.assign(Index, NewIndex)};
    append_range(Steps, Loop.updates());
    return B.valueAfter(Steps, Index);
  };
  const auto SkipOutsideUntil = [&](Expr *Limit, BinaryOperatorKind Direction) {
    return B.loop(nullptr, B.test(B.negate(IsInside), BO_LAnd, B.test(Index, BO_NE, Limit)),
                  MoveTo(B.compute(Index, Direction, B.number(1))), B.block({}));
  };

  SmallVector<Stmt *> Block;
  Expr *Own = B.local(Block, Index->getType(), Index);
  Expr *Last = B.local(Block, Index->getType(), Loop.getLastIteration());
  Expr *Runs = B.local(Block, B.Context.IntTy, IsInside);
  Stmt *TakeLastInside =
      B.block({SkipOutsideUntil(B.convert(B.number(0), Index->getType()), BO_Sub),
               B.assign(Runs, IsInside), B.assign(Index, Own)});
  Stmt *RunIfOneFollows =
      B.block({MoveTo(B.compute(Index, BO_Add, B.number(1))), SkipOutsideUntil(Last, BO_Add),
               B.assign(Runs, IsInside), MoveTo(Own)});
  Block.push_back(B.when(B.test(Own, BO_EQ, Last), TakeLastInside, B.when(Runs, RunIfOneFollows)));
  return B.valueAfter(Block, Runs);
}

/// The nest's loops with an empty body. Null unless they are all plain `for` loops.
Stmt *emptyNest(const Builder &B, OMPLoopDirective &Loop) {
  SmallVector<ForStmt *> Loops;
  OMPLoopBasedDirective::doForAllLoops(Loop.getInnermostCapturedStmt()->getCapturedStmt(),
                                       /*TryImperfectlyNestedLoops=*/true, Loop.getLoopsNumber(),
                                       [&](unsigned, Stmt *Each) {
                                         Loops.push_back(dyn_cast<ForStmt>(Each));
                                         return false;
                                       });
  Stmt *Nest = B.block({});
  for (const auto &[Each, Counter] : reverse(zip(Loops, Loop.counters()))) {
    if (!Each || !Counter->getType()->isScalarType())
      return nullptr;
    Stmt *Start = Each->getInit();
    if (auto *Declaration = dyn_cast<DeclStmt>(Start))
      Start = B.assign(Counter, cast<VarDecl>(Declaration->getSingleDecl())->getInit());
    Nest = B.loop(Start, Each->getCond(), Each->getInc(), Nest);
  }
  return Nest;
}

} // namespace

void mendNonrectangularNest(const Builder &B, OMPLoopDirective &Loop) {
  if (none_of(Loop.finals_conditions(), std::identity()) ||
      !Loop.hasClausesOfKind<OMPLastprivateClause>())
    return;
  SmallVector<Expr *> Conditions(Loop.getLoopsNumber());
  Conditions.back() = chooseIteration(B, Loop);

  SmallVector<Expr *> Finals(Loop.finals());
  if (Stmt *Nest = emptyNest(B, Loop))
    for (const auto &[Final, Depends] : zip(Finals, Loop.finals_conditions()))
      if (Depends)
        Final = B.valueAfter(Nest, B.number(0));
  Loop.setFinalsConditions(Conditions);
  Loop.setFinals(Finals);
}

} // namespace ferry::frontend
