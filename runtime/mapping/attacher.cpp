#include "runtime/mapping/attacher.h"

#include "runtime/launch/device.h"
#include "support/errors.h"

namespace ferry {

using namespace map_type;

Error Attacher::findPointers(Resolver &Finder) {
  for (MapItem &Item : Set.Items)
    if (Item.has(PointerAndObject | Attach))
      FERRY_TRY(findPointer(Item, Finder));
  return {};
}

Error Attacher::attachAll() {
  for (const Pointer &Found : Pointers)
    FERRY_TRY(attach(Found));
  return {};
}

Error Attacher::findPointer(MapItem &Item, Resolver &Finder) {
  if (!Item.isMapped()) {
    Expected<uint32_t> Pointee = Finder.find(Item.Begin, 0, Item);
    if (!Pointee)
      return Pointee.takeError();
    Item.Use = *Pointee;
  }
  if (Item.has(Private) || (Item.Use == NoUse && !Item.isMapped()))
    return {};
  size_t PointerBytes = Item.has(Attach) ? Item.Bytes : sizeof(void *);
  Expected<uint32_t> Found = Finder.find(Item.Base, PointerBytes, Item);
  if (!Found || *Found == NoUse)
    return Found.takeError();
  if (const Mapping &Holder = *Set.Touched[*Found].Map;
      Holder.contains(Item.Base, PointerBytes) && !Holder.isShared())
    Pointers.push_back({&Item, *Found});
  return {};
}

Error Attacher::attach(const Pointer &Found) {
  const MapItem &Item = *Found.Item;
  Mapping &Holder = *Set.Touched[Found.Holder].Map;
  bool HasPointee = Item.Use != NoUse;
  bool Due = HasPointee &&
             (Set.Touched[Found.Holder].Created || Set.Touched[Item.Use].Created ||
              Item.has(Always) || (Item.has(Attach) && Set.On->device().settings().AlwaysAttaches));
  if (!Due && Item.has(Attach))
    return {};

  // Threads that attach one pointer take turns, and order their writes.
  uintptr_t Value = Set.translatedBase(Item);
  std::unique_lock Guard(Holder.Lock);
  // With no pointee, as for a deallocated Fortran array, only an earlier attachment is undone.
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

  Error Result = Set.On->orderAfter(Previous);
  if (!Writes)
    return Result;
  if (!Result)
    Result = writePointer(Holder.translate(Item.Base), Item);
  Guard.lock();
  Holder.More->Attached[Item.Base] = {Value, Set.On->tail(), false};
  return Result;
}

Error Attacher::writePointer(uintptr_t Device, const MapItem &Item) {
  uintptr_t Value = Set.translatedBase(Item);
  if (Observers && Item.Use != NoUse) [[unlikely]]
    Observers.tell(&Observer::onAttach, Set.On->site(),
                   AttachedPointer{Device, Value, Set.mappingOf(Item).DeviceBegin});
  if (auto *To = reinterpret_cast<void *>(Device); !Set.absorb(To, &Value, sizeof Value))
    FERRY_TRY(Set.On->upload(To, &Value, sizeof Value));
  if (!Item.has(Attach) || Item.Bytes <= sizeof Value)
    return {};
  // A Fortran descriptor: its bounds follow its address.
  return Set.write(reinterpret_cast<void *>(Device + sizeof Value),
                   reinterpret_cast<void *>(Item.Base + sizeof Value), Item.Bytes - sizeof Value);
}

// In a lambda that is mapped rather than private, a capture is attached like any other pointer.
Error Attacher::patchCaptures() {
  for (const MapItem &Item : Set.Items) {
    if (!(Item.isCapture() || Item.has(Attach)) || Item.has(Private) || Item.Use == NoUse)
      continue;
    auto Closure = std::ranges::find_if(Set.Items, [&](const MapItem &Other) {
      return Other.has(Private) && !Other.has(Attach) && Item.Base - Other.Begin < Other.Bytes;
    });
    if (Closure != Set.Items.end())
      FERRY_TRY(writePointer(Closure->PrivateCopy + (Item.Base - Closure->Begin), Item));
  }
  return {};
}

} // namespace ferry
