#include "utils/compiler/fortran/map_items.h"

using namespace mlir;

namespace ferry::fortran {

Value descriptorOf(omp::MapInfoOp Item) {
  Value Variable = Item.getVarPtr();
  if (auto Address = Variable.getDefiningOp<fir::BoxAddrOp>())
    Variable = Address.getVal();
  return isa<fir::BaseBoxType>(fir::unwrapRefType(Variable.getType())) ? Variable : Value();
}

Value baseAddressOf(Builder &B, omp::MapInfoOp Item) {
  const Value Variable = Item.getVarPtr();
  return fir::isBoxAddress(Variable.getType()) ? B.make<fir::BoxAddrOp>(B.load(Variable))
                                               : Variable;
}

omp::MapInfoOp makeItem(Builder &B, Value Address, omp::ClauseMapFlags Type, ValueRange Bounds,
                        omp::VariableCaptureKind Capture) {
  mlir::Type Held = fir::unwrapRefType(Address.getType());
  if (auto Array = dyn_cast<fir::SequenceType>(Held); Array && Array.hasDynamicExtents())
    Held = Array.getEleTy();
  return B.make<omp::MapInfoOp>(
      Address.getType(), Address, TypeAttr::get(Held), B.getAttr<omp::ClauseMapFlagsAttr>(Type),
      B.getAttr<omp::VariableCaptureKindAttr>(Capture), Value(), ValueRange(), ArrayAttr(), Bounds,
      FlatSymbolRefAttr(), B.getStringAttr(""), B.getBoolAttr(false));
}

Value makeRange(Builder &B, Value First, Value Count) {
  const Value One = B.number(1), End = B.add(First, Count);
  return B.make<omp::MapBoundsOp>(B.getType<omp::MapBoundsType>(), First, B.subtract(End, One), End,
                                  One, /*stride_in_bytes=*/false, One);
}

Operation *directiveOf(omp::MapInfoOp Item) {
  for (Operation *User : Item->getUsers()) {
    auto Parent = dyn_cast<omp::MapInfoOp>(User);
    return Parent ? directiveOf(Parent) : User;
  }
  return nullptr;
}

SmallVector<std::pair<omp::MapInfoOp, BlockArgument>> itemsOf(omp::TargetOp Region) {
  SmallVector<std::pair<omp::MapInfoOp, BlockArgument>> Items;
  for (auto [Each, Argument] : llvm::zip(
           Region.getMapVars(), cast<omp::BlockArgOpenMPOpInterface>(*Region).getMapBlockArgs()))
    Items.emplace_back(Each.getDefiningOp<omp::MapInfoOp>(), Argument);
  return Items;
}

Value appendItem(Operation *Directive, omp::MapInfoOp Item) {
  auto Region = dyn_cast<omp::TargetOp>(Directive);
  Value Argument;
  if (auto Arguments = dyn_cast<omp::BlockArgOpenMPOpInterface>(Directive); Region)
    Argument = Region.getRegion().insertArgument(Arguments.getMapBlockArgsStart() +
                                                     Arguments.numMapBlockArgs(),
                                                 Item.getType(), Item.getLoc());
  cast<omp::MapClauseOwningOpInterface>(Directive).getMapVarsMutable().append(Item.getResult());
  return Argument;
}

void mapBothWays(omp::MapInfoOp Item) {
  Item.setMapCaptureType(omp::VariableCaptureKind::ByRef);
  Item.setMapType(Item.getMapType() | omp::ClauseMapFlags::to | omp::ClauseMapFlags::from);
}

void copyThroughAddress(omp::MapInfoOp Item) {
  if (Item.getMapCaptureType() != omp::VariableCaptureKind::ByCopy)
    return;
  Item.setMapCaptureType(omp::VariableCaptureKind::ByRef);
  Item.setMapType(Item.getMapType() | omp::ClauseMapFlags::to | omp::ClauseMapFlags::priv);
}

void copyWideScalars(ModuleOp Module) {
  Module.walk([](omp::MapInfoOp Item) {
    const Type Scalar = Item.getVarType();
    const auto Complex = dyn_cast<ComplexType>(Scalar);
    if (isa<fir::CharacterType>(Scalar) &&
        Item.getMapCaptureType() == omp::VariableCaptureKind::ByCopy)
      mapBothWays(Item);
    if ((Complex && !Complex.getElementType().isF32()) ||
        (Scalar.isIntOrFloat() && Scalar.getIntOrFloatBitWidth() > 64))
      copyThroughAddress(Item);
  });
}

void copyPrivateScalars(ModuleOp Module) {
  for (omp::TargetOp Region : findAll<omp::TargetOp>(Module))
    for (auto [Item, Argument] : itemsOf(Region)) {
      const Type Scalar = fir::unwrapRefType(Argument.getType());
      const bool IsPrivate = Item.getMapCaptureType() == omp::VariableCaptureKind::ByCopy ||
                             bitEnumContainsAll(Item.getMapType(), omp::ClauseMapFlags::priv);
      // What has bounds may be absent.
      if (!IsPrivate || !Item.getBounds().empty())
        continue;
      Builder B(&Region.getRegion().front().front());
      const Value Copy = B.variable(Scalar);
      Argument.replaceAllUsesWith(B.convert(Copy, Argument.getType()));
      B.store(B.load(Argument), Copy);
    }
}

void nameItems(ModuleOp Module) {
  Module.walk([](omp::MapInfoOp Item) {
    for (const Value Member : Item.getMembers())
      for (const Value Other : Item.getMembers())
        if (auto Data = Member.getDefiningOp<omp::MapInfoOp>(),
            Descriptor = Other.getDefiningOp<omp::MapInfoOp>();
            Data.getName().value_or("").empty() && Data.getVarPtr() == Descriptor.getVarPtr())
          Data.setNameAttr(Descriptor.getNameAttr());
    for (const Value Member : Item.getMembers())
      if (auto Part = Member.getDefiningOp<omp::MapInfoOp>(); Part.getName().value_or("").empty())
        Part.setNameAttr(Item.getNameAttr());
  });
  Module.walk([](omp::MapInfoOp Item) {
    if (!Item.getName().value_or("").empty())
      Item->setLoc(NameLoc::get(Item.getNameAttr(), Item.getLoc()));
  });
}

} // namespace ferry::fortran
