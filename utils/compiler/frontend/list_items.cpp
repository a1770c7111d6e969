#include "utils/compiler/frontend/list_items.h"

#include "utils/compiler/frontend/branching_bounds.h"
#include "utils/compiler/frontend/closures.h"
#include "utils/compiler/frontend/update_limits.h"

#include <ferry/compiler_abi.h>

using namespace clang;
using namespace llvm::omp;

namespace ferry::frontend {
namespace {

/// The variables that a region uses, as the code around it names them.
SmallVector<Expr *> capturedObjects(OMPExecutableDirective &Region) {
  SmallVector<Expr *> Objects;
  for (Expr *Each : cast<CapturedStmt>(Region.getAssociatedStmt())->capture_inits())
    if (Each && (Each->isGLValue() || isa<CXXThisExpr>(Each)))
      Objects.push_back(Each);
  return Objects;
}

/// Whether the device gets nothing of the host's \p Object.
bool isNotCopied(const OMPExecutableDirective &Directive, const Expr &Object) {
  const auto *Named = dyn_cast<DeclRefExpr>(&Object);
  const auto Lists = [&](const auto *Clause) {
    return any_of(Clause->varlist(),
                  [&](const Expr *Each) { return mentions(Each, Named->getDecl()); });
  };
  return Named && (any_of(Directive.getClausesOfKind<OMPPrivateClause>(), Lists) ||
                   any_of(Directive.getClausesOfKind<OMPHasDeviceAddrClause>(), Lists));
}

std::vector<ItemClause> itemsOfClosures(const Builder &B, OMPExecutableDirective &Directive) {
  const OpenMPDirectiveKind Kind = Directive.getDirectiveKind();
  const bool IsRegion = isOpenMPTargetExecutionDirective(Kind);
  std::vector<ItemClause> Maps;
  SmallVector<const ValueDecl *> Listed;
  for (OMPClause *Each : Directive.clauses())
    if (std::optional<ItemClause> Map =
            isa<OMPMapClause>(Each) ? ItemClause::read(Each) : std::nullopt)
      for (const Item &Named : Maps.emplace_back(std::move(*Map)).Items)
        if (Named.Parts.size() == 1 && !Each->isImplicit())
          Listed.push_back(Named.Variable);

  CapturedItems Items(B, Listed);
  const SmallVector<Expr *> Captured =
      IsRegion ? capturedObjects(Directive) : SmallVector<Expr *>();
  for (Expr *Each : Captured)
    if (Each->isGLValue() && !isNotCopied(Directive, *Each))
      Items.add(Each, OMPC_MAP_tofrom, /*IsTranslated=*/true);
  for (const ItemClause &Map : Maps)
    for (const Item &Named : Map.Items) {
      const bool IsSeen = any_of(Captured, [&](const Expr *Each) {
        return Each->isGLValue() && mentions(Each, Named.Variable);
      });
      if (IsSeen || Map.Iterators || Named.Written->getType()->isPlaceholderType())
        continue;
      // A referent may be mapped in its own right too, so it is released, and never deleted.
      Items.add(Named.Written,
                IsRegion || Kind == OMPD_target_data ? OMPC_MAP_tofrom
                : Kind == OMPD_target_enter_data     ? OMPC_MAP_to
                : Map.Type == OMPC_MAP_from          ? OMPC_MAP_from
                                                     : OMPC_MAP_release,
                /*IsTranslated=*/false);
    }
  return std::move(Items.Clauses);
}

} // namespace

SmallVector<OMPClause *> ListItems::mendClauses(const Builder &B, ArrayRef<OMPClause *> Clauses,
                                                const SectionSite &Site) {
  const bool IsForDevice = B.Context.getLangOpts().OpenMPIsTargetDevice;
  SmallVector<OMPClause *> Mended, Lists;
  for (OMPClause *Each : Clauses) {
    std::optional<ItemClause> Clause = ItemClause::read(Each);
    if (!Clause) {
      Mended.push_back(Each);
      continue;
    }
    std::erase_if(Clause->Items, [](const Item &Listed) {
      return Mappers::isClangsAddition(Listed) || UpdateLimits::isPlaceholder(Listed.Variable);
    });
    for (Item &Listed : Clause->Items) {
      Classes.noteMapped(B.Context, elementTypeOf(B.Context, Listed));
      if (IsForDevice)
        Listed.Mapper = nullptr; // Only the host runs mappers.
      else
        DefaultMappers.complete(B, Listed);
    }
    const DescribedSections Sections = describeSections(B, *Clause, Site);
    CopiesSections |= Sections.MayBeStrided;
    Sections.Lists.write(B, Lists);
    for (Item &Listed : Clause->Items)
      VirtualClasses::hideFromClang(B, Listed);
    Clause->write(B, Mended);
  }
  MadeLists += Lists.size();
  append_range(Mended, Lists);
  return Mended;
}

void ListItems::mend(const Builder &B, OMPExecutableDirective &Directive) {
  const OpenMPDirectiveKind Kind = Directive.getDirectiveKind();
  const bool IsRegion = isOpenMPTargetExecutionDirective(Kind);
  if (!IsRegion && !isOpenMPTargetDataManagementDirective(Kind))
    return;
  if (IsRegion)
    for (const Expr *Each : capturedObjects(Directive))
      Classes.noteMapped(B.Context,
                         Each->isGLValue() ? Each->getType() : Each->getType()->getPointeeType());

  const LangOptions &Language = B.Context.getLangOpts();
  const std::vector<ItemClause> ForClosures = Language.CPlusPlus && !Language.OpenMPIsTargetDevice
                                                  ? itemsOfClosures(B, Directive)
                                                  : std::vector<ItemClause>();
  SectionSite Site;
  if (IsRegion || Kind == OMPD_target_data)
    Site.Flags |= abi::SectionsAreScoped;
  if (Kind == OMPD_target_data)
    Site.Flags |= abi::SectionListIsUsedTwice;
  SmallVector<OMPClause *> Clauses = mendClauses(B, Directive.clauses(), Site);
  for (const ItemClause &Each : ForClosures)
    Each.write(B, Clauses);
  replaceClauses(B.Context, Directive.Data, Clauses);
}

void ListItems::mend(const Builder &B, OMPDeclareMapperDecl &Mapper) {
  const size_t ListsBefore = MadeLists;
  SmallVector<OMPClause *> Clauses = mendClauses(B, Mapper.Data->getClauses(), {.InMapper = true});
  if (B.Context.getLangOpts().OpenMPIsTargetDevice)
    return replaceClauses(B.Context, Mapper.Data, {});
  // The members that have left their clauses for lists need their room in the struct too.
  if (MadeLists > ListsBefore) {
    ItemClause Room = ItemClause::implicitMap(OMPC_MAP_alloc);
    Room.Items.push_back(itemFor(B, Mapper.getVarName().getAsString(), Mapper.getMapperVarRef()));
    Room.write(B, Clauses);
    std::ranges::rotate(Clauses, Clauses.end() - 1);
  }
  replaceClauses(B.Context, Mapper.Data, Clauses);
  outlineBounds(B, Mapper);
}

} // namespace ferry::frontend
