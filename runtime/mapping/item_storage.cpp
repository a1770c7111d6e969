#include "runtime/mapping/item_storage.h"

#include "runtime/mapping/host_locks.h"
#include "runtime/mapping/item_report.h"
#include "support/errors.h"

namespace ferry {
namespace {

/// The widest vector. Code may rely on a section being aligned as its base is, up to this.
constexpr uintptr_t WidestAlignment = 64;

size_t paddingOf(const MapItem &Item) {
  if (Item.has(map_type::Attach))
    return 0;
  uintptr_t Base = Item.objectBase() | WidestAlignment;
  return Item.Begin & ((Base & -Base) - 1);
}

size_t storageBytes(const MapItem &Item) {
  const size_t Bytes = paddingOf(Item) + std::max<size_t>(Item.Bytes, 1) + Observers.spareBytes();
  // A block is aligned as its size is, so this keeps an alignment that is wider still.
  const uintptr_t Bits = Item.Begin | plugin::AllocationAlignment | std::bit_ceil(Bytes);
  const size_t Alignment = Bits & -Bits;
  return (Bytes + Alignment - 1) & -Alignment;
}

} // namespace

Error StorageProvider::planPack(const MapItem &First) {
  constexpr size_t Limit = 64 << 10;
  Chosen = Layout::Apart;
  size_t Bytes = 0, Slots = 0;
  for (const MapItem &Item : Set.Items) {
    if (Item.has(map_type::Literal) || Item.IsCarried || Item.Bytes > Packer::LargestItem ||
        Bytes + Packer::slotBytes(storageBytes(Item)) > Limit)
      continue;
    if (&Item == &First || Item.has(map_type::Private) ||
        (Item.isMapped() && Item.Bytes && Item.Use == NoUse && !Item.isMember() &&
         !Item.LookUpOnly && !Set.SharesMemory &&
         !Set.Table->visit(Item.Begin, Item.Bytes, [](Mapping &) {}))) {
      Bytes += Packer::slotBytes(storageBytes(Item));
      ++Slots;
    }
  }
  return Slots > 1 ? Set.Small.open(*Set.On, Bytes) : Error();
}

Expected<uintptr_t> StorageProvider::allocate(const MapItem &Item, Block &Storage) {
  const size_t Padding = paddingOf(Item);
  if (Item.Bytes <= Packer::LargestItem) {
    if (Chosen == Layout::Packed && Set.Items.size() > 1)
      if (Error Failure = planPack(Item))
        return std::move(Failure).context("mapping " + describe(Item));
    if (std::byte *Slot = Set.Small.take(storageBytes(Item), Item.has(map_type::From))) {
      Storage = {Slot, 0};
      return reinterpret_cast<uintptr_t>(Slot) + Padding;
    }
  }
  Expected<Block> Memory = Set.On->allocate(storageBytes(Item));
  if (!Memory)
    return Memory.takeError().context("mapping " + describe(Item));
  Storage = *Memory;
  return reinterpret_cast<uintptr_t>(Storage.Address) + Padding;
}

// `close` is a hint. It is ignored when the pointer to the item lies in host storage, which cannot
// be attached: the kernel would not use the copy, and copying it back would undo the kernel's work.
bool StorageProvider::staysClose(const MapItem &Item) {
  if (!Item.has(map_type::Close) || Item.isMember())
    return false;
  auto IsShared = [&](uintptr_t Pointer) {
    bool Shared = false;
    Set.Table->visit(Pointer, 1, [&](Mapping &Holder) {
      std::scoped_lock Guard(Holder.Lock);
      // A library's pointer to a shared variable stays in use after the mapping has gone.
      Shared = Holder.isShared() ||
               (Holder.More && Holder.More->Variable && Holder.More->Variable->StartsAsOnHost);
    });
    return Shared;
  };
  if (Item.has(map_type::PointerAndObject))
    return !IsShared(Item.Base);
  return !(Set.AllTypes & map_type::Attach) ||
         std::ranges::none_of(Set.Items, [&](const MapItem &Other) {
           return Other.has(map_type::Attach) && Other.Begin == Item.Begin && IsShared(Other.Base);
         });
}

Error StorageProvider::provide(Mapping &Fresh, const MapItem &Item) {
  if (Set.SharesMemory && !staysClose(Item)) [[unlikely]] {
    Fresh.DeviceBegin = Item.Begin;
    return {};
  }
  Expected<uintptr_t> Address = allocate(Item, Fresh.Storage);
  if (!Address)
    return Address.takeError();
  Fresh.DeviceBegin = *Address;
  if (!Fresh.Storage.Bytes)
    Fresh.InPack = Set.Small.addUser();

  // Staged copies go through pinned memory anyway.
  Device &Target = Set.On->device();
  PinPolicy Policy = Target.settings().PinsMappedData;
  if (Policy == PinPolicy::Never || !Target.info().PrefersPinnedCopies ||
      Set.On->stages(Item.Bytes)) [[likely]]
    return {};
  Error Refusal = lockHost(Target, reinterpret_cast<void *>(Item.Begin), Item.Bytes).takeError();
  Fresh.LocksHost = !Refusal;
  if (!Refusal || Policy != PinPolicy::Always)
    return {};
  Set.On->free(Fresh.Storage);
  return std::move(Refusal).context(
      format("pinning {}, as LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS demands", describe(Item)));
}

} // namespace ferry
