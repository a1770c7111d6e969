// The steps of each kind of construct.
#include "runtime/mapping/construct.h"

#include "runtime/mapping/shared_memory.h"
#include "support/errors.h"

namespace ferry {
namespace {

/// One small mapping can keep a whole pack alive, so those that outlive their construct get less.
constexpr size_t RegionPackBytes = 64 << 10, LastingPackBytes = 8 << 10;

} // namespace

void Construct::begin(PresentTable &Mappings, Stream &Queue) {
  Table = &Mappings;
  On = &Queue;

  Items.clear();
  Touched.clear();
  AllTypes = 0;
  Pending = {};
  ReleasesAfterKernel = HasTemporaries = ListsNothing = false;
  SharesMemory = sharesHostMemory(Queue.device());
}

void Construct::add(const MapItem &Item) {
  using namespace map_type;
  // A pointer that is not part of a mapped struct needs storage of its own to be attached in.
  if (Item.has(PointerAndObject) && !Item.has(MemberOf | Literal))
    Items.push_back({Item.Base, Item.Base, sizeof(void *), Item.Type & Hold, Item.Name,
                     Item.Argument, Item.LookUpOnly});
  Items.push_back(Item);
  AllTypes |= Item.Type;
}

uintptr_t Construct::deviceBase(const MapItem &Item) {
  return Item.has(map_type::Literal | map_type::Private) ? Item.Base : pointerValue(Item);
}

Error Construct::target(const Kernel &Code, const LaunchRequest &Asked) {
  using namespace map_type;
  Parameters.clear();
  Parameters.push_back(nullptr);
  if (!Items.empty()) {
    // Shared mappings that end with the region matter only to the pointers that it attaches.
    ListsNothing = SharesMemory && !(AllTypes & (PointerAndObject | Attach | Close));
    PackLimit = On->device().packs() ? RegionPackBytes : 0;
    FERRY_TRY(enter());
    for (const MapItem &Item : Items)
      if (Item.has(KernelParameter))
        Parameters.push_back(reinterpret_cast<void *>(deviceBase(Item)));
    ReleasesAfterKernel = true;
  }
  FERRY_TRY(launchKernel(*On, Code, Asked, Parameters));
  if ((AllTypes & From) && !On->tail().done() && !Observers.wantTimes())
    FERRY_TRY(fetchAhead());
  Pending = On->tail();
  return {};
}

Error Construct::enterData() {
  PackLimit = On->device().packs() ? LastingPackBytes : 0;
  FERRY_TRY(enter());
  Pending = On->tail();
  return {};
}

Error Construct::exitData() {
  FERRY_TRY(resolveAll(Intent::Exit));
  FERRY_TRY(orderAfterOthers(Mapping::Phase::Ready));
  FERRY_TRY(release());
  Pending = On->tail();
  return {};
}

Error Construct::update() {
  FERRY_TRY(lookUp());
  for (const MapItem &Item : Items) {
    if (Item.Use == NoUse)
      continue;
    if (Item.has(map_type::From))
      FERRY_TRY(copyOut(Item));
    else if (Item.has(map_type::To))
      FERRY_TRY(copyIn(Item));
  }
  Pending = On->tail();
  return {};
}

Error Construct::lookUp() {
  FERRY_TRY(resolveAll(Intent::Look));
  FERRY_TRY(orderAfterOthers(Mapping::Phase::Ready));
  Pending = On->tail();
  return {};
}

Expected<bool> Construct::advance() {
  if (std::exchange(ReleasesAfterKernel, false)) {
    uint64_t Before = On->tail().Sequence;
    FERRY_TRY(release());
    if (On->tail().Sequence != Before) {
      Pending = On->tail();
      return false;
    }
  }
  letGo();
  On->collect();
  return true;
}

void Construct::abandon() {
  for (Use &Ours : Touched)
    if (Ours.Map && Ours.Created && Ours.Map->phase() < Mapping::Phase::Ready)
      Ours.Map->enter(Mapping::Phase::Ready);
  letGo();
}

} // namespace ferry
