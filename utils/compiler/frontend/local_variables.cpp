#include "utils/compiler/frontend/local_variables.h"

#include "utils/compiler/passes/common/notes.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace ferry::frontend {
namespace {

/// Whether one thread of each team runs the body, or the program says itself what is shared.
bool isTeamsOwnCode(const OMPExecutableDirective &Directive) {
  return isa<OMPTargetDirective, OMPTargetTeamsDirective, OMPTeamsDirective, OMPDistributeDirective,
             OMPTeamsDistributeDirective, OMPTargetTeamsDistributeDirective>(Directive);
}

void makeOrdinary(const Builder &B, VarDecl &Local) {
  if (const auto *Allocation = Local.getAttr<OMPAllocateDeclAttr>()) {
    // Clang keeps this one on the stack, and its own math headers count on that.
    if (Allocation->getAllocatorType() == OMPAllocateDeclAttr::OMPThreadMemAlloc &&
        B.Analysis.SourceMgr.isInSystemHeader(Local.getLocation()))
      return;
    Expr *Asked = Allocation->getAlignment();
    Local.dropAttr<OMPAllocateDeclAttr>();
    if (Asked &&
        Asked->EvaluateKnownConstInt(B.Context) > B.Context.getDeclAlign(&Local).getQuantity())
      Local.addAttr(AlignedAttr::CreateImplicit(B.Context, /*IsAlignmentExpr=*/true, Asked));
  }
  constexpr int64_t RuntimeAlignment = 16;
  if (const int64_t Bytes = B.Context.getDeclAlign(&Local).getQuantity(); Bytes > RuntimeAlignment)
    annotate(B, Local, notes::Aligned + Twine(Bytes));
}

/// Whether \p Tree does more with \p Variable than read and assign it, or parts of it.
bool takesAddress(const Stmt *Tree, const Decl *Variable, bool IsAccessed = false) {
  if (const auto *Named = dyn_cast_or_null<DeclRefExpr>(Tree))
    return Named->getDecl() == Variable && !IsAccessed;
  if (const auto *Inner = dyn_cast_or_null<OMPExecutableDirective>(Tree))
    return Inner->hasAssociatedStmt() && takesAddress(Inner->getRawStmt(), Variable);
  if (!Tree)
    return false;
  const auto *Cast = dyn_cast<ImplicitCastExpr>(Tree);
  const auto *Binary = dyn_cast<BinaryOperator>(Tree);
  const auto *Unary = dyn_cast<UnaryOperator>(Tree);
  const bool NamesPart = isa<ParenExpr, MemberExpr, ArraySubscriptExpr>(Tree) ||
                         (Cast && Cast->getCastKind() == CK_ArrayToPointerDecay);
  IsAccessed = (IsAccessed && NamesPart) || (Cast && Cast->getCastKind() == CK_LValueToRValue) ||
               (Unary && Unary->isIncrementDecrementOp());
  if (Binary && Binary->isAssignmentOp())
    return takesAddress(Binary->getLHS(), Variable, true) ||
           takesAddress(Binary->getRHS(), Variable);
  return any_of(Tree->children(),
                [&](const Stmt *Part) { return takesAddress(Part, Variable, IsAccessed); });
}

/// If threads may share a variable, clang gives its private copies in the same function the
/// variable's own storage.
void separateFromOriginal(const Builder &B, VarDecl &Copy, const OMPExecutableDirective &Directive,
                          bool IsInRegion) {
  const OpenMPDirectiveKind Kind = Directive.getDirectiveKind();
  const auto *Link = Copy.getAttr<OMPReferencedVarAttr>();
  if (!Link || isOpenMPParallelDirective(Kind) || isOpenMPTeamsDirective(Kind) ||
      isOpenMPTargetExecutionDirective(Kind) || isOpenMPTaskingDirective(Kind))
    return;
  const ValueDecl *Original = cast<DeclRefExpr>(Link->getRef())->getDecl();
  Copy.dropAttr<OMPReferencedVarAttr>();
  if (!IsInRegion && !isOpenMPSimdDirective(Kind) && Copy.getType()->isConstantSizeType() &&
      takesAddress(&Directive, Original))
    annotate(B, Copy, notes::Shared);
}

template <typename Clause, typename Range>
void addCopies(SmallVectorImpl<VarDecl *> &Found, const OMPExecutableDirective &Directive,
               Range (Clause::*Copies)() const) {
  for (const Clause *Each : Directive.getClausesOfKind<Clause>())
    for (const Expr *Copy : (Each->*Copies)())
      if (const auto *Named = dyn_cast_or_null<DeclRefExpr>(Copy))
        Found.push_back(cast<VarDecl>(const_cast<ValueDecl *>(Named->getDecl())));
}

} // namespace

void mendLocalVariable(const Builder &B, VarDecl &Local, const OMPExecutableDirective *Around) {
  if (!B.isForGpu() || !Local.hasLocalStorage())
    return;
  // Clang crashes on describing an array of run-time length that threads may share.
  if (Local.getType()->isArrayType() && !Local.getType()->isConstantSizeType())
    Local.addAttr(NoDebugAttr::CreateImplicit(B.Context));
  const auto *Allocation = Local.getAttr<OMPAllocateDeclAttr>();
  if (!Allocation || Allocation->getAllocatorType() != OMPAllocateDeclAttr::OMPPTeamMemAlloc ||
      Allocation->getAlignment() || !Local.getType()->isConstantSizeType() || !Around ||
      !isTeamsOwnCode(*Around))
    makeOrdinary(B, Local);
}

void mendPrivateCopies(const Builder &B, OMPExecutableDirective &Directive, bool IsInRegion) {
  if (!B.isForGpu())
    return;
  SmallVector<VarDecl *> Copies;
  addCopies(Copies, Directive, &OMPPrivateClause::private_copies);
  addCopies(Copies, Directive, &OMPFirstprivateClause::private_copies);
  addCopies(Copies, Directive, &OMPLastprivateClause::private_copies);
  addCopies(Copies, Directive, &OMPLinearClause::privates);
  addCopies(Copies, Directive, &OMPReductionClause::privates);
  for (VarDecl *Each : Copies) {
    makeOrdinary(B, *Each);
    separateFromOriginal(B, *Each, Directive, IsInRegion);
  }
}

void annotate(const Builder &B, VarDecl &Local, const Twine &Note) {
  Local.addAttr(AnnotateAttr::CreateImplicit(B.Context, Note.str(), nullptr, 0));
}

} // namespace ferry::frontend
