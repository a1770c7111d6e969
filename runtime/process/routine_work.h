// The copies and fills that routines ask for. Any thread.
#pragma once

#include "runtime/mapping/raw_copy.h"

#include <functional>

namespace ferry {

/// A copy or a fill whose arguments have been checked and captured.
using RoutineWork = std::function<Error()>;

/// Where \p Offset bytes past \p Address lie, which the program says is on the device \p Number.
Expected<Location> locate(const void *Address, size_t Offset, int Number);
/// Fails unless \p Volume elements from \p Offsets fit in \p Extents.
Expected<ArrayView> view(Expected<Location> Start, int Rank, const size_t *Volume,
                         const size_t *Offsets, const size_t *Extents);

Expected<RoutineWork> copyWork(Expected<Location> To, Expected<Location> From, size_t Bytes);
Expected<RoutineWork> fillWork(Expected<Location> To, int Value, size_t Bytes);
Expected<RoutineWork> subarrayWork(Expected<ArrayView> To, Expected<ArrayView> From,
                                   const size_t *Volume, size_t ElementBytes);

} // namespace ferry
