#include "utils/compiler/frontend/loop_traits.h"

#include "utils/compiler/passes/common/notes.h"

using namespace clang;
using namespace llvm::omp;

namespace ferry::frontend {
namespace {

bool isLoopOverTeams(const OMPLoopDirective &Loop) {
  const auto *Bind = Loop.getSingleClause<OMPBindClause>();
  if (isa<OMPGenericLoopDirective>(Loop))
    return Bind && Bind->getBindKind() == OMPC_BIND_teams;
  return isa<OMPTeamsGenericLoopDirective, OMPTargetTeamsGenericLoopDirective>(Loop);
}

bool isDistributeSimd(const OMPLoopDirective &Loop) {
  return isa<OMPDistributeSimdDirective, OMPTeamsDistributeSimdDirective,
             OMPTargetTeamsDistributeSimdDirective>(Loop);
}

/// The directive that is all of \p Outer's body, or null.
const OMPExecutableDirective *onlyDirectiveIn(const OMPExecutableDirective &Outer) {
  return dyn_cast<OMPExecutableDirective>(Outer.getRawStmt()->IgnoreContainers());
}

/// The directive of \p Kernel that makes its teams, or null.
const OMPExecutableDirective *teamsOf(const OMPExecutableDirective &Kernel) {
  const auto *Teams = isa<OMPTargetDirective>(Kernel) ? onlyDirectiveIn(Kernel) : &Kernel;
  return Teams && isOpenMPTeamsDirective(Teams->getDirectiveKind()) ? Teams : nullptr;
}

bool isWholeKernel(const OMPLoopDirective &Loop, const OMPExecutableDirective &Kernel) {
  const OMPExecutableDirective *Teams = teamsOf(Kernel);
  return Teams == &Loop ||
         (Teams && !isa<OMPLoopDirective>(Teams) && onlyDirectiveIn(*Teams) == &Loop);
}

bool ordersIterations(const Stmt *Tree) {
  if (isa_and_nonnull<OMPOrderedDirective, OMPScanDirective>(Tree))
    return true;
  if (const auto *Captured = dyn_cast_or_null<CapturedStmt>(Tree))
    return ordersIterations(Captured->getCapturedStmt());
  return Tree && any_of(Tree->children(), ordersIterations);
}

bool runsSideBySide(const OMPLoopDirective &Simd) {
  const auto AppliesToSimd = [](const OMPIfClause *Clause) {
    return Clause->getNameModifier() == OMPD_unknown || Clause->getNameModifier() == OMPD_simd;
  };
  return none_of(Simd.getClausesOfKind<OMPIfClause>(), AppliesToSimd) &&
         !ordersIterations(Simd.getRawStmt());
}

uint64_t traitsOf(const OMPLoopDirective &Loop, const OMPExecutableDirective *Kernel) {
  uint64_t Traits = Loop.hasClausesOfKind<OMPDistScheduleClause>() ? notes::HasDistSchedule : 0;
  if (!Kernel)
    return Traits;
  const bool IsWhole = isWholeKernel(Loop, *Kernel);
  if (IsWhole && isLoopOverTeams(Loop))
    Traits |= notes::IsWholeLoop;
  if (!isDistributeSimd(Loop))
    return Traits;
  Traits |= notes::HasSimd;
  if (!IsWhole || !runsSideBySide(Loop))
    return Traits;
  if (!teamsOf(*Kernel)->hasClausesOfKind<OMPNumTeamsClause>())
    Traits |= notes::IsWholeSimd | notes::HasAnyTeams;
  else if (!Loop.hasClausesOfKind<OMPSafelenClause>())
    Traits |= notes::IsWholeSimd;
  return Traits;
}

} // namespace

void noteLoopTraits(const Builder &B, OMPLoopDirective &Loop,
                    const OMPExecutableDirective *Kernel) {
  const uint64_t Traits = traitsOf(Loop, Kernel);
  if (Traits == 0)
    return;
  // The inner loop of a combined directive has a lower bound of its own, so the call is made once.
  Expr *Bound = isOpenMPLoopBoundSharingDirective(Loop.getDirectiveKind())
                    ? Loop.getCombinedLowerBoundVariable()
                    : Loop.getLowerBoundVariable();
  auto *Lower = cast<VarDecl>(cast<DeclRefExpr>(Bound)->getDecl());
  Lower->setInit(B.sequence(B.call(notes::LoopTraitsCall, B.Context.VoidTy, B.number(Traits)),
                            Lower->getInit()));
}

} // namespace ferry::frontend
