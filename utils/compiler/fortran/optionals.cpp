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

void hideUnless(Builder &Inside, Value IsPresent, Value Argument) {
  const Value Chosen =
      Inside.choose(IsPresent, Argument, Inside.make<fir::AbsentOp>(Argument.getType()));
  Argument.replaceAllUsesExcept(Chosen, Chosen.getDefiningOp());
}

/// A construct's body gets a descriptor or a private copy either way, so it is told apart whether
/// that is real.
void tellBody(Builder &B, omp::MapInfoOp Item, Value IsPresent) {
  auto Construct = dyn_cast_or_null<omp::BlockArgOpenMPOpInterface>(directiveOf(Item));
  SmallVector<std::pair<Value, BlockArgument>> Arguments;
  if (Construct)
    Construct.getBlockArgsPairs(Arguments);
  for (const auto &[Outside, Argument] : Arguments) {
    if (Outside != Item.getResult() || !Argument)
      continue;
    Builder Inside(&Construct->getRegion(0).front().front());
    if (!isa<omp::TargetOp>(Construct))
      return hideUnless(Inside, IsPresent, Argument);
    const Value Flag = B.variable(B.getI8Type());
    B.store(B.convert(IsPresent, B.getI8Type()), Flag);
    const Value Told = appendItem(Construct, makeItem(B, Flag, omp::ClauseMapFlags::implicit, {},
                                                      omp::VariableCaptureKind::ByCopy));
    return hideUnless(Inside, Inside.convert(Inside.load(Told), Inside.getI1Type()), Argument);
  }
}

void mend(omp::MapInfoOp Item, Value Optional) {
  Builder B(Item);
  const Value IsPresent = B.make<fir::IsPresentOp>(B.getI1Type(), Optional);
  if (descriptorOf(Item)) {
    const Value Safe = describeAnyway(B, Optional, IsPresent);
    if (auto Address = Item.getVarPtr().getDefiningOp<fir::BoxAddrOp>()) {
      Item.getVarPtrMutable().assign(B.make<fir::BoxAddrOp>(Address.getType(), Safe));
      if (Address->use_empty())
        Address.erase();
    } else {
      Item.getVarPtrMutable().assign(Safe);
    }
    tellBody(B, Item, IsPresent);
    return;
  }
  copyThroughAddress(Item);
  if (bitEnumContainsAll(Item.getMapType(), omp::ClauseMapFlags::priv))
    tellBody(B, Item, IsPresent);
  // An array gets no length from mendSections if its address is null.
  if (!Item.getBounds().empty() || !Item.getMembers().empty())
    return;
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
