#include "utils/compiler/frontend/collapsed_loops.h"

using namespace clang;

namespace ferry::frontend {
namespace {

/// An update has the form `counter = (start) + (index) * step`. This finds `(index)`.
ParenExpr *indexIn(Stmt *Update, const Decl *Iteration) {
  if (!mentions(Update, Iteration))
    return nullptr;
  if (auto *Index = dyn_cast<ParenExpr>(Update))
    return Index;
  for (Stmt *Part : Update->children())
    if (ParenExpr *Index = indexIn(Part, Iteration))
      return Index;
  return nullptr;
}

/// The counts of the \p Inner inner loops, innermost first. The outermost loop's index has the form
/// `iteration / (1 * count * count...)`; if it has not, there are fewer.
SmallVector<Expr *> innerCounts(ParenExpr &Outermost, size_t Inner) {
  SmallVector<Expr *> Counts;
  auto *Quotient = dyn_cast<BinaryOperator>(Outermost.getSubExpr());
  if (!Quotient || Quotient->getOpcode() != BO_Div)
    return Counts;
  for (Expr *Rest = Quotient->getRHS(); Counts.size() < Inner;) {
    auto *Product = dyn_cast<BinaryOperator>(Rest->IgnoreImpCasts());
    if (!Product || Product->getOpcode() != BO_Mul)
      break;
    Counts.push_back(Product->getRHS());
    Rest = Product->getLHS();
  }
  return Counts;
}

bool isNarrowInteger(const Builder &B, const Expr *Value) {
  return Value->getType()->isIntegerType() && B.Context.getTypeSize(Value->getType()) <= 32;
}

} // namespace

void splitCollapsedIndex(const Builder &B, OMPLoopDirective &Loop) {
  const size_t Inner = Loop.updates().size() - 1;
  if (Inner == 0)
    return;
  Expr *Rest = Loop.getIterationVariable();
  SmallVector<ParenExpr *> Indices;
  for (Expr *Update : Loop.updates())
    Indices.push_back(indexIn(Update, cast<DeclRefExpr>(Rest)->getDecl()));
  SmallVector<Expr *> Counts;
  if (!is_contained(Indices, nullptr))
    Counts = innerCounts(*Indices.front(), Inner);
  if (Counts.size() != Inner)
    return B.refuse(B.Place, "Ferry cannot find the indices of these collapsed loops; remove the "
                             "collapse clause");

  if (isNarrowInteger(B, Rest))
    Rest = B.convert(Rest, B.Context.UnsignedIntTy);
  for (const auto [Index, Count] : zip(reverse(Indices), Counts)) {
    Index->setSubExpr(B.convert(B.compute(Rest, BO_Rem, Count), Index->getType()));
    Rest = B.compute(Rest, BO_Div, Count);
  }
  if (isNarrowInteger(B, Loop.counters().front()))
    Rest = B.convert(Rest, B.Context.UnsignedIntTy);
  Indices.front()->setSubExpr(B.convert(Rest, Indices.front()->getType()));
}

} // namespace ferry::frontend
