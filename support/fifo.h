// A first-in, first-out queue that stops allocating once it has been as long as it will get.
#pragma once

#include <utility>
#include <vector>

namespace ferry {

/// std::deque allocates and frees as its contents drift. Here, push() invalidates references.
template <typename T> class Fifo {
public:
  bool empty() const { return First == Items.size(); }
  size_t size() const { return Items.size() - First; }
  T &front() { return Items[First]; }
  T &back() { return Items.back(); }
  auto begin() { return Items.begin() + First; }
  auto end() { return Items.end(); }

  template <typename... Parts> void push(Parts &&...Item) {
    if (2 * First >= Items.size())
      Items.erase(Items.begin(), Items.begin() + std::exchange(First, 0));
    Items.emplace_back(std::forward<Parts>(Item)...);
  }
  void pop() { ++First; }

private:
  std::vector<T> Items;
  size_t First = 0;
};

} // namespace ferry
