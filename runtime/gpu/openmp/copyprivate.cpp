// The broadcast at the end of `single copyprivate`.
//
// Clang leaves the variables on the stack, where no other thread can read them, and does not tell
// their sizes. The wrappers' compiler plugin moves them; see
// utils/compiler/passes/mending/escaping_variables.h.
#include "runtime/gpu/failure.h"
#include "runtime/gpu/openmp/barrier.h"
#include "runtime/gpu/openmp/shared_variables.h"
#include "runtime/gpu/openmp/team.h"

using namespace ferry;
using namespace ferry::device;

namespace {

/// The addresses of the variables of the thread that ran the region.
FERRY_SHARED uintptr_t Source;

void *reachable(void *Variable) {
  if (gpu::isOnStack(Variable))
    fail("ferry: error: a variable of a copyprivate clause is on a GPU thread's stack, which other "
         "threads cannot read; declare it in the function that has the clause\n");
  return Variable;
}

/// Flang passes a single variable in place of a list, with a size of 0.
[[gnu::noinline]] void *publish(void **List, uint64_t ListBytes) {
  if (ListBytes == 0)
    return reachable(static_cast<void *>(List));
  auto **Published = static_cast<void **>(allocateShared(ListBytes));
  for (uint64_t I = 0; I < ListBytes / sizeof(void *); ++I)
    Published[I] = reachable(List[I]);
  return static_cast<void *>(Published);
}

} // namespace

/// \p Copy assigns to the variables of one list of addresses from those of another.
extern "C" [[gnu::always_inline]] void __kmpc_copyprivate(const Ident *, RegionHint Hint,
                                                          uint64_t ListBytes, void **List,
                                                          void (*Copy)(void **To, void **From),
                                                          int32_t IsSource) {
  const uint32_t Size = currentPlace(Hint).Size;
  if (Size == 1)
    return;
  if (IsSource)
    Source = reinterpret_cast<uintptr_t>(publish(List, ListBytes));
  regionBarrier(Size);
  void **Published = reinterpret_cast<void **>(Source);
  if (!IsSource)
    Copy(List, Published);
  regionBarrier(Size);
  if (IsSource && ListBytes != 0)
    releaseShared(Published, ListBytes);
}
