#include "utils/compiler/fortran/lifetimes.h"

#include "utils/compiler/fortran/map_items.h"

using namespace mlir;

namespace ferry::fortran {
namespace {

bool isPrivateIn(OpOperand &Use) {
  auto Construct = dyn_cast<omp::BlockArgOpenMPOpInterface>(Use.getOwner());
  if (!Construct)
    return false;
  const OperandRange Listed = Construct.getPrivateVars();
  const auto Found = llvm::find(Listed, Use.get());
  return Found != Listed.end() &&
         recipeOf(Construct, Found - Listed.begin()).getDataSharingType() ==
             omp::DataSharingClauseType::Private;
}

/// Flang makes a descriptor of the original, which tells the private copy its shape.
bool isOnlyModel(Value Original) {
  return llvm::all_of(Original.getUses(), [&](OpOperand &Use) {
    Operation *User = Use.getOwner();
    if (auto Store = dyn_cast<fir::StoreOp>(User))
      return Store.getMemref() == Original ? isa<fir::BaseBoxType>(Store.getValue().getType()) &&
                                                 Original.getDefiningOp<fir::AllocaOp>()
                                           : Store.getMemref().getDefiningOp<fir::AllocaOp>() &&
                                                 isOnlyModel(Store.getMemref());
    return isa<hlfir::DeclareOp, fir::EmboxOp>(User) ? llvm::all_of(User->getResults(), isOnlyModel)
                                                     : isPrivateIn(Use);
  });
}

/// The host computes some clauses and bounds before a region, but a device does so again within.
bool isReadByClauses(omp::TargetOp Region, Value Variable) {
  llvm::SetVector<Operation *> Sources;
  const auto Add = [&](ValueRange Values) {
    for (const Value Each : Values)
      if (Operation *Source = Each.getDefiningOp())
        Sources.insert(Source);
  };
  Add(Region.getHostEvalVars());
  for (size_t I = 0; I < Sources.size(); ++I)
    Sources[I]->walk([&](Operation *Each) { Add(Each->getOperands()); });
  return Sources.contains(Variable.getDefiningOp());
}

bool isTemporary(Value Each) {
  auto Item = Each.getDefiningOp<omp::MapInfoOp>();
  return bitEnumContainsAll(Item.getMapType(), omp::ClauseMapFlags::priv) ||
         (Item.getMapCaptureType() == omp::VariableCaptureKind::ByRef &&
          isa_and_present<fir::AllocaOp, arith::SelectOp>(Item.getVarPtr().getDefiningOp()));
}

/// The host's version reads its scalars only when it runs.
void awaitOnHost(omp::TargetOp Region) {
  Builder B(Region);
  B.setInsertionPointAfter(Region);
  const auto Ask = [&](StringRef Routine) {
    return B.asNumber(B.call(Routine, {}, B.getI32Type()));
  };
  const Value Device =
      Region.getDevice() ? B.asNumber(Region.getDevice()) : Ask("omp_get_default_device");
  Value IsOnHost =
      B.make<arith::CmpIOp>(arith::CmpIPredicate::uge, Device, Ask("omp_get_num_devices"));
  if (Region.getIfExpr())
    IsOnHost = B.choose(Region.getIfExpr(), IsOnHost, B.createBool(B.Place, true));
  B.genIfThen(B.Place, IsOnHost)
      .genThen([&] { B.make<omp::TaskwaitOp>(omp::TaskwaitOperands()); })
      .end();
}

template <typename Op> void keepAlive(Op Directive) {
  if (llvm::any_of(Directive.getMapVars(), isTemporary))
    Directive.setNowait(false);
}

template <typename... Ops> void keepAllAlive(ModuleOp Module) {
  (llvm::for_each(findAll<Ops>(Module), keepAlive<Ops>), ...);
}

} // namespace

void unmapPrivateArrays(ModuleOp Module) {
  for (omp::TargetOp Region : findAll<omp::TargetOp>(Module))
    for (auto [Item, Argument] : itemsOf(Region))
      if (Builder B(Item); bitEnumContainsAll(Item.getMapType(), omp::ClauseMapFlags::implicit) &&
                           Item.getMapCaptureType() == omp::VariableCaptureKind::ByRef &&
                           !descriptorOf(Item) && Item.getMembers().empty() &&
                           !Item.getMapperId() && isOnlyModel(Argument) &&
                           !isReadByClauses(Region, Item.getVarPtr()))
        Item.getBoundsMutable().assign(SmallVector<Value>(
            std::max<size_t>(Item.getBounds().size(), 1), makeRange(B, B.number(0), B.number(0))));
}

void keepTemporariesAlive(ModuleOp Module) {
  keepAllAlive<omp::TargetOp, omp::TargetEnterDataOp, omp::TargetExitDataOp, omp::TargetUpdateOp>(
      Module);
  for (omp::TargetOp Region : findAll<omp::TargetOp>(Module))
    if (Region.getNowait())
      awaitOnHost(Region);
}

} // namespace ferry::fortran
