#include "runtime/gpu/openmp/events.h"

#include "runtime/gpu/atomic.h"
#include "runtime/gpu/failure.h"
#include "runtime/gpu/openmp/task_frame.h"

namespace ferry::device {

/// On the heap, since a thread of any team may fulfill it.
struct Event {
  Event *Next;
  Dependence *Items;
  uint32_t Count;
  uint32_t Fulfilled;
  /// How many of the open taskgroups began after the task was created.
  uint32_t LaterGroups;
  bool IsChilds;
};

namespace {

bool conflict(const Dependence &A, const Dependence &B) {
  if ((A.Kind | B.Kind) & AllMemory)
    return true;
  return A.Address == B.Address && !(A.Kind == B.Kind && (A.Kind == In || A.Kind == InOutSet));
}

bool precedes(const Event &Detached, Dependences List) {
  for (uint32_t I = 0; I < Detached.Count; ++I)
    for (uint32_t J = 0; J < List.Count; ++J)
      if (conflict(Detached.Items[I], List.Items[J]))
        return true;
  return false;
}

template <typename T> T *allocate(uint32_t Count) {
  void *Block = gpu::heapAllocate(Count * sizeof(T));
  if (!Block)
    fail("ferry: error: the device heap has no room for a detached task; raise "
         "LIBOMPTARGET_HEAP_SIZE\n");
  return static_cast<T *>(Block);
}

/// Also frees the events that it does not need but finds fulfilled.
template <typename Predicate> [[gnu::noinline]] void await(Event **Link, Predicate IsNeeded) {
  while (Event *Detached = *Link) {
    if (!relaxed::load(Detached->Fulfilled) && !IsNeeded(*Detached)) {
      Link = &Detached->Next;
      continue;
    }
    while (!relaxed::load(Detached->Fulfilled))
      gpu::pause();
    gpu::fence(gpu::Scope::Device);
    *Link = Detached->Next;
    if (Detached->Items)
      gpu::heapFree(Detached->Items);
    gpu::heapFree(Detached);
  }
}

template <typename Predicate> void awaitOwn(Predicate IsNeeded) {
  if (!isRaised(team().HasEvents))
    return;
  if (TaskFrame *Frame = currentFrame())
    await(&Frame->Events, IsNeeded);
}

Event *ownEvents() {
  const TaskFrame *Frame = isRaised(team().HasEvents) ? currentFrame() : nullptr;
  return Frame ? Frame->Events : nullptr;
}

} // namespace

Event &createEvent() {
  Event *&First = ownFrame().Events;
  Event *Detached = allocate<Event>(1);
  *Detached = {First, nullptr, 0, 0, 0, true};
  First = Detached;
  raise(team().HasEvents);
  return *Detached;
}

void recordDependences(Event &Detached, Dependences List) {
  if (List.Count == 0)
    return;
  Detached.Items = allocate<Dependence>(List.Count);
  Detached.Count = List.Count;
  for (uint32_t I = 0; I < List.Count; ++I)
    Detached.Items[I] = List.Items[I];
}

[[gnu::noinline]] void adoptEvents(Event *List) {
  while (Event *Detached = List) {
    Event *&First = ownFrame().Events;
    List = Detached->Next;
    Detached->Next = First;
    Detached->IsChilds = false;
    First = Detached;
  }
}

void awaitPredecessors(Dependences List) {
  awaitOwn([=](const Event &Detached) { return Detached.IsChilds && precedes(Detached, List); });
}

void beginGroup() {
  for (Event *Detached = ownEvents(); Detached; Detached = Detached->Next)
    ++Detached->LaterGroups;
}

void awaitGroup() {
  awaitOwn([](const Event &Detached) { return Detached.LaterGroups == 0; });
  for (Event *Detached = ownEvents(); Detached; Detached = Detached->Next)
    --Detached->LaterGroups;
}

void awaitChildren() {
  awaitOwn([](const Event &Detached) { return Detached.IsChilds; });
}

void awaitDescendants() {
  awaitOwn([](const Event &) { return true; });
}

} // namespace ferry::device

using namespace ferry;
using namespace ferry::device;

extern "C" void omp_fulfill_event(uintptr_t Handle) {
  gpu::fence(gpu::Scope::Device);
  relaxed::store(reinterpret_cast<Event *>(Handle)->Fulfilled, 1);
}
