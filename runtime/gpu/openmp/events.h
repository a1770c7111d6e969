// Tasks run as soon as they are created, so only a detached one can be incomplete afterwards. Its
// event stands for it from then on.
#pragma once

#include <stdint.h>

namespace ferry::device {

struct Event;

enum DependenceKind : uint8_t { In = 1, InOutSet = 8, AllMemory = 0x80 };

/// An item of a `depend` clause, as clang lays it out.
struct Dependence {
  uintptr_t Address;
  uint64_t Bytes;
  uint8_t Kind;
};

struct Dependences {
  const Dependence *Items;
  uint32_t Count;
};

/// Makes the event of a new child of the current task, which frees it once it has waited for it.
Event &createEvent();
/// Copies \p List, for later siblings to compare theirs with.
void recordDependences(Event &Detached, Dependences List);
/// Hands the events of a child that has ended to the current task.
void adoptEvents(Event *List);

void beginGroup();

// These wait for events of the current task.
/// Ends the innermost taskgroup.
void awaitGroup();
void awaitPredecessors(Dependences List);
void awaitChildren();
void awaitDescendants();

} // namespace ferry::device
