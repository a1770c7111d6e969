#include "utils/compiler/fortran/device_addresses.h"

#include "utils/compiler/fortran/map_items.h"

using namespace mlir;

namespace ferry::fortran {
namespace {

/// Makes the body's variable from the device's address.
using Rebuilder = std::function<Value(Builder &, Value)>;

std::pair<Value, Rebuilder> takeApart(Builder &B, omp::MapInfoOp Item, bool IsPointer) {
  const Type Held = fir::unwrapRefType(Item.getVarPtr().getType());
  if (const Value Descriptor = descriptorOf(Item))
    return {baseAddressOf(B, Item), [=](Builder &Inside, Value Device) -> Value {
              const Type Box = fir::unwrapRefType(Descriptor.getType());
              const bool IsByValue = Box == Descriptor.getType();
              const Value Copy = Inside.variable(Box);
              Inside.store(IsByValue ? Descriptor : Inside.load(Descriptor), Copy);
              const Type Word = Inside.getI64Type();
              // The address is a descriptor's first word.
              Inside.store(Inside.convert(Device, Word),
                           Inside.convert(Copy, Inside.getRefType(Word)));
              return IsByValue ? Inside.load(Copy) : Copy;
            }};
  if (IsPointer && fir::isa_builtin_cptr_type(Held))
    return {fir::factory::genCPtrOrCFunptrValue(B, B.Place, Item.getVarPtr()),
            [=](Builder &Inside, Value Device) {
              const Value Copy = Inside.variable(Held);
              Inside.store(Inside.convert(Device, Inside.getI64Type()),
                           fir::factory::genCPtrOrCFunptrAddr(Inside, Inside.Place, Copy, Held));
              return Copy;
            }};
  return {Item.getVarPtr(), [Wanted = Item.getVarPtr().getType()](Builder &Inside, Value Device) {
            return Inside.convert(Device, Wanted);
          }};
}

void mend(omp::TargetDataOp Construct) {
  const size_t Addresses = Construct.getUseDeviceAddrVars().size();
  SmallVector<Value> Items(Construct.getUseDeviceAddrVars());
  llvm::append_range(Items, Construct.getUseDevicePtrVars());
  const SmallVector<Value> Before = Items;
  for (auto [Index, Each] : llvm::enumerate(Items)) {
    auto Item = Each.getDefiningOp<omp::MapInfoOp>();
    Builder B(Construct);
    const auto [Host, Rebuild] = takeApart(B, Item, Index >= Addresses);
    Each = makeItem(B, B.convert(Host, B.pointerType()), omp::ClauseMapFlags::return_param);

    BlockArgument Old = Construct.getRegion().getArgument(Index);
    Builder Inside(&Construct.getRegion().front().front());
    Value Own = Rebuild(Inside, Construct.getRegion().addArgument(Each.getType(), B.Place));
    Old.replaceAllUsesWith(Inside.convert(Own, Old.getType()));
  }
  Construct.getRegion().front().eraseArguments(0, Items.size());
  Construct.getUseDevicePtrVarsMutable().clear();
  Construct.getUseDeviceAddrVarsMutable().assign(Items);
  for (const Value Each : Before)
    if (Each.use_empty())
      Each.getDefiningOp()->erase();
}

} // namespace

void mendDeviceAddresses(ModuleOp Module) {
  for (const omp::TargetDataOp Construct : findAll<omp::TargetDataOp>(Module))
    mend(Construct);
}

void dropPassingDescriptors(ModuleOp Module) {
  for (omp::MapInfoOp Item : findAll<omp::MapInfoOp>(Module))
    if (Item.getVarPtr().getDefiningOp<fir::BoxAddrOp>() &&
        isa_and_present<omp::TargetEnterDataOp, omp::TargetExitDataOp, omp::TargetUpdateOp>(
            directiveOf(Item))) {
      // Flang looks for a descriptor only behind the address itself.
      Builder B(Item);
      Item.getVarPtrMutable().assign(
          B.convert(B.asNumber(Item.getVarPtr()), Item.getVarPtr().getType()));
    }
}

} // namespace ferry::fortran
