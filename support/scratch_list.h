// Lists that keep their memory from one use to the next.
#pragma once

#include <vector>

namespace ferry {

/// Empties \p List. It keeps its memory, so that the next use allocates none, unless that is much.
template <typename T> void clearScratch(std::vector<T> &List) {
  constexpr size_t MostKeptBytes = 256 << 10;
  if (List.empty())
    return;
  List.clear();
  if (List.capacity() * sizeof(T) > MostKeptBytes) [[unlikely]]
    List.shrink_to_fit();
}

} // namespace ferry
