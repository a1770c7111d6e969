#include "runtime/deferred/task_graph.h"

#include <atomic>

namespace ferry::deferred {
namespace {

// libomp exports a task's node and its successors, but no function for the count of predecessors.
struct Node {
  /// The successors, the task, its locks for mutexinoutset, and the node's own lock.
  std::array<std::byte, 128> Before;
  std::atomic<int32_t> Predecessors;
};

struct SuccessorList {
  const Node *Newest;
  const SuccessorList *Older;
};

extern "C" {
const Node *__kmpc_task_get_depnode(Task *);
const SuccessorList *__kmpc_task_get_successors(Task *);
}

/// A proxy task completes only when it is told to.
Task *submitProxy(int32_t Thread, std::span<Dependence> On) {
  Task *Made = __kmpc_omp_task_alloc(nullptr, Thread, task_flag::Proxy, sizeof(Task), 0, emptyTask);
  __kmpc_omp_task_with_deps(nullptr, Thread, Made, On.size(), On.data(), 0, nullptr);
  return Made;
}

bool tryOnSmallGraph(int32_t Thread) {
  static char Left, Right;
  std::array Both{Dependence::writing(&Left), Dependence::writing(&Right)};
  Task *First = submitProxy(Thread, std::span(Both).first(1));
  Task *Second = submitProxy(Thread, std::span(Both).last(1));
  Task *Join = submitProxy(Thread, Both);
  bool IsRight = pendingLinksTo(First) == 0 && pendingLinksTo(Join) == 2 &&
                 linksBetween(First, Join) == 1 && linksBetween(First, Second) == 0;
  __kmpc_proxy_task_completed(Thread, First);
  IsRight &= pendingLinksTo(Join) == 1;
  __kmpc_proxy_task_completed(Thread, Second);
  __kmpc_proxy_task_completed(Thread, Join);
  return IsRight;
}

} // namespace

bool canReadTaskGraph(int32_t Thread) {
  // Threads that come together each try, so that none waits for another.
  enum Answer : uint8_t { Untried, Yes, No };
  static std::atomic<Answer> Known{Untried};
  if (Known.load(std::memory_order_relaxed) == Untried) [[unlikely]]
    Known = tryOnSmallGraph(Thread) ? Yes : No;
  return Known.load(std::memory_order_relaxed) == Yes;
}

unsigned pendingLinksTo(Task *Later) { return __kmpc_task_get_depnode(Later)->Predecessors; }

unsigned linksBetween(Task *Earlier, Task *Newest) {
  const Node *Wanted = __kmpc_task_get_depnode(Newest);
  unsigned Links = 0;
  for (const SuccessorList *Each = __kmpc_task_get_successors(Earlier);
       Each && Each->Newest == Wanted; Each = Each->Older)
    ++Links;
  return Links;
}

} // namespace ferry::deferred
