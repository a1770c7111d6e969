#pragma once

#include <algorithm>

namespace ferry {

/// Sorts a short list by \p Key, and keeps equals in order. With clang 22, std::stable_sort trips a
/// deprecation warning inside libstdc++ 12.
template <typename List, typename Projection> void sortStably(List &Items, Projection Key) {
  for (auto Next = Items.begin(); Next != Items.end(); ++Next)
    std::rotate(std::ranges::upper_bound(Items.begin(), Next, Key(*Next), {}, Key), Next, Next + 1);
}

} // namespace ferry
