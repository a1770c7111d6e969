#include "utils/compiler/fortran/automatic_arrays.h"

#include "utils/compiler/fortran/builder.h"

using namespace mlir;

namespace ferry::fortran {
namespace {

constexpr int64_t StackBytes = 512;

void place(fir::AllocaOp Array, func::FuncOp Procedure) {
  Builder B(Array);
  auto Shape = cast<fir::SequenceType>(Array.getInType());
  Value Bytes = B.sizeOf(Shape.getEleTy());
  for (const int64_t Extent : Shape.getShape())
    if (Extent >= 0)
      Bytes = B.multiply(Bytes, B.number(Extent));
  for (const Value Extent : Array.getShape())
    Bytes = B.multiply(Bytes, B.asNumber(Extent));
  const Value OnStack = B.convert(
      B.variable(fir::SequenceType::get({StackBytes / 8}, B.getI64Type())), B.pointerType());
  const Value IsLarge = B.isLess(B.number(StackBytes), Bytes);
  const Value Storage = B.computeIf(
      IsLarge, [&] { return B.call("__ferry_fortran_allocate", {Bytes}, B.pointerType()); },
      OnStack);
  Array.replaceAllUsesWith(B.convert(Storage, Array.getType()));
  Array.erase();
  for (const func::ReturnOp Exit : Procedure.getOps<func::ReturnOp>()) {
    B.setInsertionPoint(Exit);
    B.genIfThen(B.Place, IsLarge).genThen([&] { B.call("__ferry_fortran_free", {Storage}); }).end();
  }
}

} // namespace

void placeAutomaticArrays(ModuleOp Module) {
  for (fir::AllocaOp Array : findAll<fir::AllocaOp>(Module))
    if (auto Procedure = dyn_cast<func::FuncOp>(Array->getParentOp());
        Procedure && Array->getBlock()->isEntryBlock() && Array.hasShapeOperands() &&
        !Array.hasLenParams() && isa<fir::SequenceType>(Array.getInType()) && isDeviceCode(Array))
      place(Array, Procedure);
}

} // namespace ferry::fortran
