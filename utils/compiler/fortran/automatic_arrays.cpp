#include "utils/compiler/fortran/automatic_arrays.h"

#include "utils/compiler/fortran/builder.h"

#include <mlir/Dialect/LLVMIR/LLVMDialect.h>

using namespace mlir;

namespace ferry::fortran {
namespace {

constexpr int64_t StackBytes = 512;

bool isAutomatic(fir::AllocaOp Array) {
  return Array.hasShapeOperands() && !Array.hasLenParams() &&
         isa<fir::SequenceType>(Array.getInType());
}

void freeIfLarge(Builder &B, Value Storage, Value Bytes) {
  B.genIfThen(B.Place, B.isLess(B.number(StackBytes), B.asNumber(Bytes)))
      .genThen([&] { B.call("__ferry_fortran_free", {Storage}); })
      .end();
}

/// Gives the array's storage and its bytes.
std::pair<Value, Value> place(fir::AllocaOp Array) {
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
  return {Storage, Bytes};
}

/// Where a procedure's or a BLOCK construct's array ends. Empty for any other.
SmallVector<Operation *> endsOf(fir::AllocaOp Array) {
  for (Operation *Before = Array; Before; Before = Before->getPrevNode())
    if (isa<LLVM::StackSaveOp>(Before) && llvm::none_of(Before->getUsers(), [&](Operation *End) {
          return End->getBlock() == Array->getBlock() && End->isBeforeInBlock(Array);
        }))
      return SmallVector<Operation *>(Before->getUsers());
  auto Procedure = dyn_cast<func::FuncOp>(Array->getParentOp());
  if (!Procedure || !Array->getBlock()->isEntryBlock())
    return {};
  return llvm::to_vector_of<Operation *>(Procedure.getOps<func::ReturnOp>());
}

void placeLocal(fir::AllocaOp Array) {
  const SmallVector<Operation *> Ends = endsOf(Array);
  if (Ends.empty())
    return;
  const auto [Storage, Bytes] = place(Array);
  for (Operation *End : Ends) {
    Builder B(End);
    freeIfLarge(B, Storage, Bytes);
  }
}

void placePrivate(fir::AllocaOp Array, omp::PrivateClauseOp Recipe) {
  Builder B(Array);
  place(Array);
  const Value Descriptor =
      B.createBlock(&Recipe.getDeallocRegion(), {}, Recipe.getArgType(), B.Place)->getArgument(0);
  freeIfLarge(B, B.make<fir::BoxAddrOp>(B.load(Descriptor)),
              B.call("__ferry_fortran_bytes", {Descriptor}, B.getI64Type()));
  B.make<omp::YieldOp>();
}

} // namespace

void placeAutomaticArrays(ModuleOp Module) {
  for (fir::AllocaOp Array : findAll<fir::AllocaOp>(Module)) {
    if (!isAutomatic(Array))
      continue;
    auto Recipe = Array->getParentOfType<omp::PrivateClauseOp>();
    if (isDeviceCode(Array))
      placeLocal(Array);
    else if (Recipe && Recipe.getDeallocRegion().empty() && isa<fir::BaseBoxType>(Recipe.getType()))
      placePrivate(Array, Recipe);
  }
}

void broadcastArraysFromHeap(ModuleOp Module) {
  for (omp::SingleOp Single : findAll<omp::SingleOp>(Module))
    for (OpOperand &Listed : Single.getCopyprivateVarsMutable()) {
      const Value Own = Listed.get();
      const Type Descriptor = fir::unwrapRefType(Own.getType());
      if (!isDeviceCode(Single) || !isa<fir::BaseBoxType>(Descriptor) ||
          fir::isAllocatableType(Descriptor) || fir::isPointerType(Descriptor))
        continue;
      Builder B(Single);
      const Value Offered = B.variable(Descriptor);
      B.store(B.load(Own), Offered);
      Listed.set(Offered);
      for (const omp::TerminatorOp End : Single.getRegion().getOps<omp::TerminatorOp>())
        Builder(End).call("__ferry_fortran_offer", {Offered, Own});
      B.setInsertionPointAfter(Single);
      B.call("__ferry_fortran_withdraw", {Offered, Own});
    }
}

} // namespace ferry::fortran
