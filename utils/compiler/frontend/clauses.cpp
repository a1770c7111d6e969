#include "utils/compiler/frontend/clauses.h"

#include <llvm/ADT/MapVector.h>

using namespace clang;
using namespace llvm::omp;

namespace ferry::frontend {
namespace {

/// Clang keeps the component lists grouped by variable, and the expressions and mappers in the
/// order of the source.
template <typename Clause> ItemClause readItems(Clause &From) {
  ItemClause Read;
  Read.Kind = From.getClauseKind();
  Read.Place = From.getBeginLoc();
  Read.Iterators = dyn_cast_or_null<OMPIteratorExpr>(From.getIteratorModifier());
  const SmallVector<Expr *> Written(From.varlist()), Mappers(From.mapperlists());
  SmallVector<bool> IsTaken(Written.size());
  for (const auto &[Variable, Parts, Unordered] : From.component_lists()) {
    const Expr *Whole = Parts.front().getAssociatedExpression();
    const auto Indices = llvm::seq(Written.size());
    auto Index = find_if(Indices, [&](size_t Each) {
      return !IsTaken[Each] && Written[Each]->IgnoreParenImpCasts() == Whole;
    });
    if (Index == Indices.end())
      Index = find_if(Indices, [&](size_t Each) { return !IsTaken[Each]; });
    IsTaken[*Index] = true;
    auto *Mapper = cast_or_null<DeclRefExpr>(Mappers[*Index]);
    Read.Items.push_back({Written[*Index],
                          {Parts.begin(), Parts.end()},
                          const_cast<ValueDecl *>(Variable),
                          Mapper ? cast<OMPDeclareMapperDecl>(Mapper->getDecl()) : nullptr});
  }
  return Read;
}

template <typename Clause> ItemClause readMotion(Clause &From) {
  ItemClause Read = readItems(From);
  append_range(Read.MotionModifiers, From.getMotionModifiers());
  std::ranges::replace(Read.MotionModifiers, OMPC_MOTION_MODIFIER_iterator,
                       OMPC_MOTION_MODIFIER_unknown);
  return Read;
}

} // namespace

std::optional<ItemClause> ItemClause::read(OMPClause *Clause) {
  if (auto *To = dyn_cast<OMPToClause>(Clause))
    return readMotion(*To);
  if (auto *From = dyn_cast<OMPFromClause>(Clause))
    return readMotion(*From);
  auto *Map = dyn_cast<OMPMapClause>(Clause);
  if (!Map)
    return std::nullopt;
  ItemClause Read = readItems(*Map);
  Read.Type = Map->getMapType();
  append_range(Read.MapModifiers, Map->getMapTypeModifiers());
  return Read;
}

ItemClause ItemClause::implicitMap(OpenMPMapClauseKind Type) {
  ItemClause Made;
  Made.Type = Type;
  Made.MapModifiers.assign(NumberOfOMPMapClauseModifiers, OMPC_MAP_MODIFIER_unknown);
  return Made;
}

ItemClause ItemClause::emptyCopy() const {
  ItemClause Copy{Kind, Type, MapModifiers, MotionModifiers, Place, nullptr, {}};
  std::ranges::replace(Copy.MapModifiers, OMPC_MAP_MODIFIER_present, OMPC_MAP_MODIFIER_unknown);
  std::ranges::replace(Copy.MotionModifiers, OMPC_MOTION_MODIFIER_present,
                       OMPC_MOTION_MODIFIER_unknown);
  return Copy;
}

bool ItemClause::isPresent() const {
  return is_contained(MapModifiers, OMPC_MAP_MODIFIER_present) ||
         is_contained(MotionModifiers, OMPC_MOTION_MODIFIER_present);
}

void ItemClause::write(const Builder &B, SmallVectorImpl<OMPClause *> &To) const {
  llvm::MapVector<const ValueDecl *, SmallVector<const Item *>> ByVariable;
  for (const Item &Each : Items)
    ByVariable[Each.Variable].push_back(&Each);
  for (const auto &[Variable, Group] : ByVariable)
    To.push_back(clauseOf(B, Group));
}

OMPClause *ItemClause::clauseOf(const Builder &B, ArrayRef<const Item *> OfOneVariable) const {
  SmallVector<Expr *> Written, Mappers;
  SmallVector<ValueDecl *> Variables;
  OMPClauseMappableExprCommon::MappableExprComponentLists Lists;
  for (const Item *Each : OfOneVariable) {
    Written.push_back(Each->Written);
    Mappers.push_back(Each->Mapper ? B.refer(Each->Mapper) : nullptr);
    Variables.push_back(Each->Variable);
    Lists.push_back(Each->Parts);
  }

  const OMPVarListLocTy Places(Place, Place, Place);
  const SmallVector<SourceLocation> Nowhere(MapModifiers.size() + MotionModifiers.size());
  if (Kind == OMPC_to)
    return OMPToClause::Create(B.Context, Places, Written, Variables, Lists, Mappers, nullptr,
                               MotionModifiers, Nowhere, {}, {});
  if (Kind == OMPC_from)
    return OMPFromClause::Create(B.Context, Places, Written, Variables, Lists, Mappers, nullptr,
                                 MotionModifiers, Nowhere, {}, {});
  return OMPMapClause::Create(B.Context, Places, Written, Variables, Lists, Mappers, nullptr,
                              MapModifiers, Nowhere, {}, {}, Type, /*TypeIsImplicit=*/false, Place);
}

Item itemFor(const Builder &B, StringRef Name, Expr *Object) {
  // The code generator takes the address from the expression. The variable only gives the name.
  VarDecl *StandIn = B.variable(Name, Object->getType());
  Item Made{B.refer(B.variable(Name, B.Context.CharTy)), {}, StandIn};
  Made.Parts.emplace_back(Object, StandIn, /*IsNonContiguous=*/false);
  return Made;
}

Item sectionFor(const Builder &B, StringRef Name, Expr *Base, Expr *Start, uint64_t Length) {
  Item Made = itemFor(B, Name, Base);
  auto *Section = new (B.Context)
      ArraySectionExpr(Start, B.number(0), B.number(Length), nullptr, B.Context.ArraySectionTy,
                       VK_LValue, OK_Ordinary, B.Place, {}, B.Place);
  Made.Parts.insert(Made.Parts.begin(), OMPClauseMappableExprCommon::MappableComponent(
                                            Section, nullptr, /*IsNonContiguous=*/false));
  return Made;
}

QualType elementTypeOf(const ASTContext &Context, const Item &Listed) {
  const Expr *Whole = Listed.Written->IgnoreParenImpCasts();
  QualType Type = Whole->getType();
  if (isa<ArraySectionExpr>(Whole))
    Type = ArraySectionExpr::getBaseOriginalType(Whole);
  else if (const auto *Shaped = dyn_cast<OMPArrayShapingExpr>(Whole))
    Type = Shaped->getBase()->getType()->getPointeeType();
  return Context.getBaseElementType(Type.getNonReferenceType());
}

void replaceClauses(const ASTContext &Context, OMPChildren *&Parts, ArrayRef<OMPClause *> Clauses) {
  Stmt *Body = Parts->hasAssociatedStmt() ? Parts->getAssociatedStmt() : nullptr;
  const ArrayRef<Stmt *> Children = Parts->getChildren();
  void *Memory = Context.Allocate(OMPChildren::size(Clauses.size(), Body, Children.size()));
  Parts = OMPChildren::Create(Memory, Clauses, Body, Children.size());
  copy(Children, Parts->getChildren().begin());
}

} // namespace ferry::frontend
