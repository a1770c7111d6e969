#include "utils/compiler/fortran/extents.h"

#include "utils/compiler/fortran/map_items.h"

#include <mlir/IR/Matchers.h>

using namespace mlir;

namespace ferry::fortran {
namespace {

/// Flang's own variables have no declaration.
bool isUndeclared(Value Address) {
  return Address.getDefiningOp<fir::AllocaOp>() &&
         llvm::all_of(Address.getUsers(), llvm::IsaPred<fir::StoreOp, omp::MapInfoOp>);
}

/// The load whose result is all that the item's variable ever holds.
fir::LoadOp sourceOf(omp::MapInfoOp Item) {
  if (Item.getMapCaptureType() != omp::VariableCaptureKind::ByCopy ||
      !isUndeclared(Item.getVarPtr()))
    return nullptr;
  const auto Stores =
      llvm::filter_to_vector(Item.getVarPtr().getUsers(), llvm::IsaPred<fir::StoreOp>);
  return Stores.size() == 1 ? cast<fir::StoreOp>(Stores[0]).getValue().getDefiningOp<fir::LoadOp>()
                            : nullptr;
}

bool mayChangeVariables(Operation &Op) {
  if (auto Store = dyn_cast<fir::StoreOp>(Op))
    return !isUndeclared(Store.getMemref());
  return !isa<fir::LoadOp, fir::AllocaOp, hlfir::DeclareOp>(Op) && !isMemoryEffectFree(&Op);
}

/// The earliest load that is sure to give the same.
Operation *firstEqual(fir::LoadOp Load) {
  Operation *First = Load;
  for (Operation *Op = Load; Op && !mayChangeVariables(*Op); Op = Op->getPrevNode())
    if (auto Earlier = dyn_cast<fir::LoadOp>(Op);
        Earlier && Earlier.getMemref() == Load.getMemref())
      First = Op;
  return First;
}

/// Looks through the conversions of a default integer to an index.
Value beforeWidening(Value Wide) {
  while (Wide.getType().isIndex() || Wide.getType().isSignlessInteger(64)) {
    auto Conversion = Wide.getDefiningOp<fir::ConvertOp>();
    if (!Conversion)
      break;
    Wide = Conversion.getValue();
  }
  return Wide;
}

} // namespace

void shareBounds(ModuleOp Module) {
  for (const omp::TargetOp Region : findAll<omp::TargetOp>(Module)) {
    DenseMap<Operation *, Value> Copies;
    for (auto [Item, Argument] : itemsOf(Region))
      if (const fir::LoadOp Source = sourceOf(Item))
        if (const auto [First, IsNew] = Copies.try_emplace(firstEqual(Source), Argument); !IsNew)
          Argument.replaceAllUsesWith(First->second);
  }
}

void narrowExtents(ModuleOp Module) {
  for (arith::SelectOp Extent : findAll<arith::SelectOp>(Module)) {
    auto Test = Extent.getCondition().getDefiningOp<arith::CmpIOp>();
    const Value Bound = beforeWidening(Extent.getTrueValue());
    if (!Test || Test.getPredicate() != arith::CmpIPredicate::sgt ||
        Test.getLhs() != Extent.getTrueValue() || !matchPattern(Test.getRhs(), m_Zero()) ||
        !matchPattern(Extent.getFalseValue(), m_Zero()) || !Extent.getType().isIndex() ||
        !Bound.getType().isSignlessInteger(32))
      continue;
    Builder B(Extent);
    Extent.replaceAllUsesWith(B.asNumber(
        B.make<arith::MaxSIOp>(Bound, B.createIntegerConstant(B.Place, Bound.getType(), 0))));
  }
}

} // namespace ferry::fortran
