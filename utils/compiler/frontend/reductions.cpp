#include "utils/compiler/frontend/reductions.h"

#include "utils/compiler/frontend/local_variables.h"
#include "utils/compiler/passes/common/notes.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/TargetInfo.h>

using namespace clang;

namespace ferry::frontend {
namespace {

/// Clang makes an atomic update only of a bare assignment.
void avoidAtomicLibrary(const Builder &B, Expr *&Combination) {
  const auto *Assignment = dyn_cast_or_null<BinaryOperator>(Combination);
  if (!Assignment)
    return;
  const TypeInfo Held = B.Context.getTypeInfo(Assignment->getType());
  if (!B.Context.getTargetInfo().hasBuiltinAtomic(Held.Width, Held.Align))
    Combination = new (B.Context) ParenExpr(B.Place, B.Place, Combination);
}

bool holdsPointer(const ASTContext &Context, QualType Type) {
  Type = Context.getBaseElementType(Type);
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class)
    return Type->isPointerOrReferenceType();
  return any_of(Class->fields(),
                [&](const FieldDecl *Each) { return holdsPointer(Context, Each->getType()); }) ||
         any_of(Class->bases(), [&](const CXXBaseSpecifier &Each) {
           return holdsPointer(Context, Each.getType());
         });
}

bool mayOwnMemory(const ASTContext &Context, QualType Type) {
  return !Type.isTriviallyCopyableType(Context) && holdsPointer(Context, Type);
}

/// Clang allocates a team's copies at the region's start, and crashes on one whose length it has
/// not yet computed. It goes by a variable's first declaration, so this makes that a single byte.
/// omp_thread_mem_alloc then has the array made where it is declared, apart from that byte.
void allocateWhereDeclared(const Builder &B, VarDecl &Array) {
  VarDecl *StandIn = B.variable(".ferry", B.Context.CharTy);
  Array.setPreviousDecl(StandIn);
  Array.addAttr(OMPAllocateDeclAttr::CreateImplicit(
      B.Context, OMPAllocateDeclAttr::OMPThreadMemAlloc, nullptr, nullptr));
}

} // namespace

void allowRunTimeLengths(const ASTContext &Context) {
  if (Context.getTargetInfo().getTriple().isNVPTX())
    const_cast<TargetInfo &>(Context.getTargetInfo()).VLASupported = true;
}

void mendReductions(const Builder &B, OMPExecutableDirective &Directive) {
  for (OMPClause *Each : Directive.clauses()) {
    auto *Clause = dyn_cast<OMPReductionClause>(Each);
    if (!Clause)
      continue;
    if (!B.isForGpu()) {
      for (Expr *&Combination : Clause->getReductionOps())
        avoidAtomicLibrary(B, Combination);
      continue;
    }
    for (Expr *Copy : Clause->privates()) {
      auto &Private = *cast<VarDecl>(cast<DeclRefExpr>(Copy)->getDecl());
      if (mayOwnMemory(B.Context, Private.getType()))
        annotate(B, Private, notes::OwnsMemory);
      if (!Private.getType()->isConstantSizeType() &&
          isOpenMPTeamsDirective(Directive.getDirectiveKind()))
        allocateWhereDeclared(B, Private);
    }
  }
}

void refuseLongDoubleReductions(const Builder &B, const OMPExecutableDirective &Directive) {
  if (!B.isForGpu())
    return;
  for (const auto *Clause : Directive.getClausesOfKind<OMPReductionClause>())
    for (const auto [Listed, Copy] : zip(Clause->varlist(), Clause->privates())) {
      QualType Number = B.Context.getBaseElementType(Copy->getType());
      if (const auto *Complex = Number->getAs<ComplexType>())
        Number = Complex->getElementType();
      if (Number->isSpecificBuiltinType(BuiltinType::LongDouble) &&
          B.Context.getTypeSize(Number) > 64)
        B.refuse(Listed->getExprLoc(), "a GPU has no 'long double'; reduce a 'double' instead");
    }
}

} // namespace ferry::frontend
