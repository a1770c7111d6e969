// The steps of each kind of construct.
#include "runtime/mapping/construct.h"

#include "runtime/launch/device.h"
#include "support/errors.h"

namespace ferry {

void Construct::begin(PresentTable &Mappings, Stream &Queue, SourcePlace Where) {
  Table = &Mappings;
  On = &Queue;
  Place = Where;
  Items.clear();
  Touched.clear();
  AllTypes = 0;
  Pending = {};
  ReleasesAfterKernel = HasTemporaries = false;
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
  Parameters.clear();
  Parameters.push_back(nullptr);
  if (!Items.empty()) {
    FERRY_TRY(enter());
    for (const MapItem &Item : Items)
      if (Item.has(map_type::KernelParameter))
        Parameters.push_back(reinterpret_cast<void *>(deviceBase(Item)));
    ReleasesAfterKernel = true;
  }
  FERRY_TRY(launchKernel(*On, Code, Asked, Parameters, Place));
  if ((AllTypes & map_type::From) && !On->tail().done())
    FERRY_TRY(fetchAhead());
  Pending = On->tail();
  return {};
}

Error Construct::enterData() {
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

void Construct::notifyObserver(const DataEvent &Event) const {
  ActiveObserver->onData({On->device().number(), On->id(), Place}, Event);
}

std::string Construct::describe(const MapItem &Item) {
  return format("{} ({} bytes at {:#x})", Item.Name.text(), static_cast<int64_t>(Item.Bytes),
                Item.Begin);
}

} // namespace ferry
