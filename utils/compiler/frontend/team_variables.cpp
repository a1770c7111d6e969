#include "utils/compiler/frontend/team_variables.h"

#include "utils/compiler/frontend/clauses.h"

using namespace clang;
using namespace llvm::omp;

namespace ferry::frontend {
namespace {

const ValueDecl *variableOf(const Expr *Object) {
  for (Object = Object->IgnoreParenImpCasts(); isa<ArraySectionExpr>(Object);)
    Object = cast<ArraySectionExpr>(Object)->getBase()->IgnoreParenImpCasts();
  const auto *Named = dyn_cast<DeclRefExpr>(Object);
  return Named ? Named->getDecl() : nullptr;
}

template <typename... Clauses>
SmallVector<const ValueDecl *> listedIn(const OMPExecutableDirective &Of) {
  SmallVector<const ValueDecl *> Variables;
  const auto Add = [&](auto Range) {
    for (const auto *Clause : Range)
      if (!Clause->isImplicit())
        for (const Expr *Each : Clause->varlist())
          Variables.push_back(variableOf(Each));
  };
  (Add(Of.getClausesOfKind<Clauses>()), ...);
  return Variables;
}

bool synchronizes(const OMPExecutableDirective &Directive) {
  return isa<OMPAtomicDirective, OMPCriticalDirective, OMPSingleDirective, OMPMasterDirective,
             OMPMaskedDirective, OMPOrderedDirective, OMPSectionsDirective>(Directive);
}

bool sharesWorkInRegion(OpenMPDirectiveKind Kind) {
  return (isOpenMPWorksharingDirective(Kind) || Kind == OMPD_loop) &&
         !isOpenMPParallelDirective(Kind);
}

/// Whether all of \p Directive is one parallel region, whose threads each get the captured scalars.
bool isOneRegion(const OMPExecutableDirective &Directive) {
  if (isOpenMPParallelDirective(Directive.getDirectiveKind()))
    return true;
  const auto *Inner =
      Directive.hasAssociatedStmt()
          ? dyn_cast<OMPExecutableDirective>(Directive.getRawStmt()->IgnoreContainers())
          : nullptr;
  return Inner && isOneRegion(*Inner);
}

/// Clang overlooks the statements beside a region if they do nothing.
bool hasRegionAtTop(const Stmt *Body) {
  if (const auto *Inner = dyn_cast<OMPExecutableDirective>(Body))
    return isOpenMPParallelDirective(Inner->getDirectiveKind());
  return isa<CompoundStmt>(Body) && any_of(Body->children(), hasRegionAtTop);
}

struct WriteSearch {
  const ValueDecl *Variable;
  /// Only the writes within a construct that synchronizes count.
  bool OnlySynchronized;
  /// So do those that a worksharing construct's clauses make at its end.
  bool CountsWorksharing = false;
  /// The variable is a pointer, and what it points at is meant.
  bool IsPointee = false;

  /// \p IsRead says that the parent only reads the object that \p Tree names.
  bool finds(const Stmt *Tree, bool IsRead = false) const {
    if (const auto *Named = dyn_cast_or_null<DeclRefExpr>(Tree))
      return Named->getDecl() == Variable && (!IsRead || IsPointee) && !OnlySynchronized;
    if (const auto *Directive = dyn_cast_or_null<OMPExecutableDirective>(Tree))
      return findsIn(*Directive);
    if (const auto *Value = dyn_cast_or_null<Expr>(Tree)) {
      const auto *Cast = dyn_cast<ImplicitCastExpr>(Value);
      const bool NamesPart = isa<ParenExpr, MemberExpr, ArraySubscriptExpr>(Value) ||
                             (Cast && Cast->getCastKind() == CK_ArrayToPointerDecay);
      IsRead = (IsRead && NamesPart) || (Cast && Cast->getCastKind() == CK_LValueToRValue) ||
               (Value->isGLValue() && Value->getType().isConstQualified()) ||
               isa<UnaryExprOrTypeTraitExpr>(Value);
    }
    return Tree && any_of(Tree->children(), [&](const Stmt *Part) { return finds(Part, IsRead); });
  }

  bool findsIn(const OMPExecutableDirective &Directive) const {
    if (!Directive.hasAssociatedStmt())
      return false;
    const OpenMPDirectiveKind Kind = Directive.getDirectiveKind();
    const bool IsReduced = is_contained(listedIn<OMPReductionClause>(Directive), Variable);
    // A region's reduction goes to its first thread's copy, which is the one that counts.
    if (IsReduced && isOpenMPParallelDirective(Kind))
      return false;
    if (IsReduced ||
        is_contained(listedIn<OMPLastprivateClause, OMPLinearClause>(Directive), Variable))
      return !OnlySynchronized || (CountsWorksharing && sharesWorkInRegion(Kind));
    if (is_contained(listedIn<OMPPrivateClause, OMPFirstprivateClause>(Directive), Variable))
      return false;
    WriteSearch Inner = *this;
    Inner.OnlySynchronized &= !synchronizes(Directive);
    return Inner.finds(Directive.getRawStmt());
  }
};

/// The captured statements of \p Directive, outermost first.
SmallVector<CapturedStmt *> levelsOf(OMPExecutableDirective &Directive) {
  SmallVector<CapturedStmt *> Levels;
  for (Stmt *Next = Directive.getAssociatedStmt(); isa<CapturedStmt>(Next);
       Next = Levels.back()->getCapturedStmt())
    Levels.push_back(cast<CapturedStmt>(Next));
  return Levels;
}

/// \p Variable, as the code around \p Region names it. Null if the region does not capture it.
Expr *outerValueOf(OMPExecutableDirective &Region, const ValueDecl *Variable) {
  for (Expr *Each : levelsOf(Region).front()->capture_inits())
    if (Each && variableOf(Each) == Variable)
      return Each;
  return nullptr;
}

/// Has \p Level take \p Variable by reference. The outermost takes \p StandIn in its place.
void captureByReference(const Builder &B, CapturedStmt &Level, const ValueDecl *Variable,
                        Expr *StandIn) {
  for (auto [Capture, Value, Field] :
       zip(Level.captures(), Level.capture_inits(), Level.getCapturedRecordDecl()->fields())) {
    if (!Capture.capturesVariableByCopy() || Capture.getCapturedVar() != Variable)
      continue;
    Capture.VarAndKind.setInt(CapturedStmt::VCK_ByRef);
    Field->setType(B.Context.getLValueReferenceType(Variable->getType()));
    Value = StandIn ? StandIn : Value->IgnoreImpCasts();
  }
}

/// \p Clause without \p Variable. Null if nothing is left.
OMPClause *without(const Builder &B, OMPFirstprivateClause &Clause, const ValueDecl *Variable) {
  SmallVector<Expr *> Listed, Copies, Values;
  for (auto [Each, Copy, Value] : zip(Clause.varlist(), Clause.private_copies(), Clause.inits()))
    if (variableOf(Each) != Variable) {
      Listed.push_back(Each);
      Copies.push_back(Copy);
      Values.push_back(Value);
    }
  return Listed.empty() ? nullptr
                        : OMPFirstprivateClause::Create(B.Context, {}, {}, {}, Listed, Copies,
                                                        Values, Clause.getPreInitStmt());
}

/// Clang takes a variable before the inner construct for work that one thread must do.
void keepGeneric(const Builder &B, OMPExecutableDirective &Outer) {
  CapturedStmt &Innermost = *levelsOf(Outer).back();
  Stmt *&Body = Innermost.getStoredStmts()[Innermost.capture_size()];
  SmallVector<Stmt *> Block;
  B.local(Block, B.Context.CharTy);
  Block.push_back(Body);
  Body = B.block(Block);
  Innermost.getCapturedDecl()->setBody(Body);
}

} // namespace

void keepTeamVariablesShared(const Builder &B, OMPExecutableDirective &Directive) {
  if (!B.isForGpu() || !llvm::is_contained({OMPD_target, OMPD_target_teams, OMPD_teams},
                                           Directive.getDirectiveKind()))
    return;
  const auto Private =
      listedIn<OMPPrivateClause, OMPFirstprivateClause, OMPReductionClause>(Directive);
  const auto Reduced = listedIn<OMPReductionClause>(Directive);
  if (none_of(Private, [&](const ValueDecl *Each) {
        const bool IsPointee = Each && is_contained(Reduced, Each) &&
                               Each->getType().getNonReferenceType()->isPointerType();
        return WriteSearch{.Variable = Each, .OnlySynchronized = false, .IsPointee = IsPointee}
            .finds(Directive.getRawStmt());
      }))
    return;
  if (hasRegionAtTop(Directive.getRawStmt()))
    keepGeneric(B, Directive);
}

void keepTeamsLoopGeneric(const Builder &B, OMPExecutableDirective &Directive) {
  if (B.isForGpu() && isa<OMPTargetDirective>(Directive) &&
      isa<OMPTeamsGenericLoopDirective>(Directive.getRawStmt()->IgnoreContainers()))
    keepGeneric(B, Directive);
}

void revealLoopVariables(OMPLoopDirective &TeamsLoop) {
  // Code is made from the directive's own statement, not from this one.
  const CapturedDecl *Teams = TeamsLoop.getCapturedStmt(OMPD_teams)->getCapturedDecl();
  const_cast<CapturedDecl *>(Teams)->setBody(TeamsLoop.getRawStmt());
}

SmallVector<Stmt *> shareImplicitScalars(const Builder &B, OMPExecutableDirective &Region) {
  SmallVector<Stmt *> Copies;
  SmallVector<OMPClause *> Clauses(Region.clauses());
  for (OMPClause *&Each : Clauses) {
    auto *Clause = dyn_cast<OMPFirstprivateClause>(Each);
    if (!Clause || !Clause->isImplicit())
      continue;
    for (Expr *Listed : Clause->varlist()) {
      const ValueDecl *Variable = variableOf(Listed);
      Expr *Outer = Variable ? outerValueOf(Region, Variable) : nullptr;
      if (!Outer || !Variable->getType()->isArithmeticType() ||
          !WriteSearch{Variable, true, isOneRegion(Region)}.finds(Region.getRawStmt()))
        continue;
      if (Region.hasClausesOfKind<OMPNowaitClause>() ||
          Region.hasClausesOfKind<OMPDependClause>()) {
        B.refuse(B.Place,
                 ("the threads of this region share '" + Variable->getName() +
                  "', which a region with nowait or depend must map; add map(to: " +
                  Variable->getName() + "), or map(tofrom: ...) if the host needs its value")
                     .str());
        continue;
      }
      Expr *StandIn = B.local(Copies, Variable->getType(), Outer);
      bool IsInRegion = false;
      // The first level is the task's, which only a deferred region has.
      for (CapturedStmt *Level : drop_begin(levelsOf(Region)))
        captureByReference(B, *Level, Variable,
                           std::exchange(IsInRegion, true) ? nullptr : StandIn);
      Each = without(B, *cast<OMPFirstprivateClause>(Each), Variable);
    }
  }
  erase(Clauses, nullptr);
  replaceClauses(B.Context, Region.Data, Clauses);
  return Copies;
}

} // namespace ferry::frontend
