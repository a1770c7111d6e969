#include "utils/compiler/fortran/optionals.h"

#include "utils/compiler/fortran/map_items.h"

#include <flang/Optimizer/Builder/MutableBox.h>

using namespace mlir;

namespace ferry::fortran {
namespace {

/// Null unless \p Item is an optional argument, or a section of one.
Value optionalIn(omp::MapInfoOp Item) {
  const Value Variable = descriptorOf(Item) ? descriptorOf(Item) : Item.getVarPtr();
  auto Declaration = Variable.getDefiningOp<hlfir::DeclareOp>();
  return Declaration && cast<fir::FortranVariableOpInterface>(*Declaration).isOptional() ? Variable
                                                                                         : Value();
}

/// \p Descriptor, or in place of an absent one, one without storage.
Value describeAnyway(Builder &B, Value Descriptor, Value IsPresent) {
  const Type Box = fir::unwrapRefType(Descriptor.getType());
  Value Empty = fir::factory::createUnallocatedBox(B, B.Place, Box, {});
  if (Descriptor.getType() != Box) {
    const Value Kept = B.variable(Box);
    B.store(Empty, Kept);
    Empty = Kept;
  }
  return B.choose(IsPresent, Descriptor, Empty);
}

/// The region gets a descriptor either way, so it is told apart whether that is the argument's.
void tellRegion(Builder &B, omp::TargetOp Region, omp::MapInfoOp Item, Value IsPresent) {
  const Value Flag = B.variable(B.getI8Type());
  B.store(B.convert(IsPresent, B.getI8Type()), Flag);
  const Value Told = appendItem(Region, makeItem(B, Flag, omp::ClauseMapFlags::implicit, {},
                                                 omp::VariableCaptureKind::ByCopy));
  Value Argument = cast<omp::BlockArgOpenMPOpInterface>(*Region)
                       .getMapBlockArgs()[llvm::find(Region.getMapVars(), Item.getResult()) -
                                          Region.getMapVars().begin()];
  Builder Inside(&Region.getRegion().front().front());
  const Value Chosen = Inside.choose(Inside.convert(Inside.load(Told), Inside.getI1Type()),
                                     Argument, Inside.make<fir::AbsentOp>(Argument.getType()));
  Argument.replaceAllUsesExcept(Chosen, Chosen.getDefiningOp());
}

void mend(omp::MapInfoOp Item, Value Optional) {
  Builder B(Item);
  const Value IsPresent = B.make<fir::IsPresentOp>(B.getI1Type(), Optional);
  auto Region = dyn_cast_or_null<omp::TargetOp>(directiveOf(Item));
  if (descriptorOf(Item)) {
    const Value Safe = describeAnyway(B, Optional, IsPresent);
    if (auto Address = Item.getVarPtr().getDefiningOp<fir::BoxAddrOp>()) {
      Item.getVarPtrMutable().assign(B.make<fir::BoxAddrOp>(Address.getType(), Safe));
      if (Address->use_empty())
        Address.erase();
    } else {
      Item.getVarPtrMutable().assign(Safe);
    }
    if (Region && llvm::is_contained(Region.getMapVars(), Item.getResult()))
      tellRegion(B, Region, Item, IsPresent);
    return;
  }
  // An array gets no length from mendSections if its address is null.
  if (!Item.getBounds().empty() || !Item.getMembers().empty())
    return;
  if (Item.getMapCaptureType() == omp::VariableCaptureKind::ByCopy) {
    Item.setMapCaptureType(omp::VariableCaptureKind::ByRef);
    Item.setMapType(Item.getMapType() | omp::ClauseMapFlags::to);
  }
  Item.getBoundsMutable().assign(
      makeRange(B, B.number(0), B.choose(IsPresent, B.number(1), B.number(0))));
}

} // namespace

void mendOptionalArguments(ModuleOp Module) {
  for (omp::MapInfoOp Item : findAll<omp::MapInfoOp>(Module))
    if (const Value Optional = optionalIn(Item))
      mend(Item, Optional);
}

} // namespace ferry::fortran
