// Entry to a data environment: copies in, pointer attachment and private storage.
#include "runtime/launch/device.h"
#include "runtime/mapping/construct.h"
#include "support/errors.h"

namespace ferry {

using Phase = Mapping::Phase;
using namespace map_type;

Error Construct::enter() {
  FERRY_TRY(resolveAll(Intent::Enter));
  bool SetsPointers = AllTypes & (PointerAndObject | Attach);
  if (SetsPointers)
    for (MapItem &Item : Items)
      FERRY_TRY(findPointers(Item));

  for (const MapItem &Item : Items)
    if (Item.has(To) && Item.isMapped() && Item.Use != NoUse && Touched[Item.Use].Created)
      FERRY_TRY(copyIn(Item));

  if (AllTypes & Private)
    FERRY_TRY(fillPrivates());

  // A construct waits for a phase only once its own mappings have reached it, so two that each
  // created what the other needs cannot deadlock.
  if (SetsPointers) {
    if (!std::ranges::all_of(Touched, &Use::Settled)) {
      FERRY_TRY(publishCreated(Phase::Filled));
      FERRY_TRY(orderAfterOthers(Phase::Filled));
    }
    for (const MapItem &Item : Items)
      if (Item.PointerUse != NoUse)
        FERRY_TRY(attach(Item));
  }
  FERRY_TRY(publishCreated(Phase::Ready));
  FERRY_TRY(orderAfterOthers(Phase::Ready));

  if (AllTypes & Always)
    for (const MapItem &Item : Items)
      if (Item.isMapped() && Item.has(To) && Item.has(Always) && Item.Use != NoUse &&
          !Touched[Item.Use].Created)
        FERRY_TRY(copyIn(Item));
  return {};
}

Error Construct::fillPrivates() {
  for (MapItem &Item : Items)
    if (Item.has(Private))
      FERRY_TRY(makePrivate(Item));
  for (const MapItem &Item : Items)
    if (Item.isCapture())
      FERRY_TRY(patchCapture(Item));
  return {};
}

Error Construct::publishCreated(Phase Reached) {
  if (Error Failure = Small.flush(*On)) [[unlikely]]
    return std::move(Failure).context("copying in the small items");
  for (Use &Ours : Touched)
    if (Ours.Created) {
      std::scoped_lock Guard(Ours.Map->Lock);
      Ours.Map->Pending = On->tail();
      Ours.Map->enter(Reached);
    }
  return {};
}

Error Construct::findPointers(MapItem &Item) {
  if (!Item.has(PointerAndObject | Attach))
    return {};
  if (!Item.isMapped()) {
    Expected<uint32_t> Pointee = pin(Item.Begin, 0, Item, Intent::Look);
    if (!Pointee)
      return Pointee.takeError();
    Item.Use = *Pointee;
  }
  if (Item.has(Private) || (Item.Use == NoUse && !Item.isMapped()))
    return {};
  size_t PointerBytes = Item.has(Attach) ? Item.Bytes : sizeof(void *);
  Expected<uint32_t> Pointer = pin(Item.Base, PointerBytes, Item, Intent::Look);
  if (!Pointer || *Pointer == NoUse)
    return Pointer.takeError();
  if (const Mapping &Holder = *Touched[*Pointer].Map;
      Holder.contains(Item.Base, PointerBytes) && !Holder.isShared())
    Item.PointerUse = *Pointer;
  return {};
}

Error Construct::attach(const MapItem &Item) {
  Mapping &Holder = *Touched[Item.PointerUse].Map;
  bool HasPointee = Item.Use != NoUse;
  bool Due = HasPointee &&
             (Touched[Item.PointerUse].Created || Touched[Item.Use].Created || Item.has(Always) ||
              (Item.has(Attach) && On->device().settings().AlwaysAttaches));
  if (!Due && Item.has(Attach))
    return {};

  // Threads that attach one pointer take turns, and order their writes.
  uintptr_t Value = pointerValue(Item);
  std::unique_lock Guard(Holder.Lock);
  // With no pointee, as for a deallocated Fortran array, only an earlier one's address has to go.
  if (!HasPointee && !(Holder.More && Holder.More->Attached.contains(Item.Base)))
    return {};
  if (!Holder.More)
    Holder.More = std::make_unique<Mapping::Extras>();
  for (Backoff Wait; Holder.More->Attached[Item.Base].IsBeingWritten; Guard.lock()) {
    Guard.unlock();
    Wait.pause();
  }
  Attachment &Record = Holder.More->Attached[Item.Base];
  Ticket Previous = Record.Written;
  bool Writes = Record.IsBeingWritten = Due || Record.Value != Value;
  Guard.unlock();

  Error Result = On->orderAfter(Previous);
  if (!Writes)
    return Result;
  if (!Result)
    Result = writePointer(Holder.translate(Item.Base), Item);
  Guard.lock();
  Holder.More->Attached[Item.Base] = {Value, On->tail(), false};
  return Result;
}

uintptr_t Construct::pointerValue(const MapItem &Item) {
  uintptr_t Host = Item.objectBase();
  return Item.Use == NoUse ? Host : Touched[Item.Use].Map->translate(Host);
}

Error Construct::writePointer(uintptr_t Device, const MapItem &Item) {
  uintptr_t Value = pointerValue(Item);
  if (auto *To = reinterpret_cast<void *>(Device); !Small.absorb(To, &Value, sizeof Value))
    FERRY_TRY(On->upload(To, &Value, sizeof Value));
  if (!Item.has(Attach) || Item.Bytes <= sizeof Value)
    return {};
  // A Fortran descriptor: its bounds follow its address.
  return write(reinterpret_cast<void *>(Device + sizeof Value),
               reinterpret_cast<void *>(Item.Base + sizeof Value), Item.Bytes - sizeof Value);
}

Error Construct::makePrivate(MapItem &Item) {
  HasTemporaries = true;
  Expected<uintptr_t> Device = allocate(Item, Item.Temporary);
  if (!Device)
    return Device.takeError();
  if (Item.has(Attach)) {
    FERRY_TRY(writePointer(*Device, Item));
    Item.Base = *Device;
    return {};
  }
  if (Item.has(To) && Item.Bytes)
    FERRY_TRY(
        write(reinterpret_cast<void *>(*Device), reinterpret_cast<void *>(Item.Begin), Item.Bytes));
  // From here on, a private item's Base is its device address.
  Item.Base = *Device - (Item.Begin - Item.Base);
  return {};
}

// In a lambda that is mapped rather than private, a capture is attached like any other pointer.
Error Construct::patchCapture(const MapItem &Item) {
  if (Item.Use == NoUse)
    return {};
  for (const MapItem &Closure : Items)
    if (Closure.has(Private) && !Closure.has(Attach) && Item.Base - Closure.Begin < Closure.Bytes)
      return writePointer(Closure.Base + (Item.Base - Closure.Begin), Item);
  return {};
}

} // namespace ferry
