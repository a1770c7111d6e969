// The containers and smart pointers whose code is in the host's C++ library work in kernels, and do
// what they do on the host.
// UNSUPPORTED: eager
// RUN: %compile-cxx -O0 %s -o %t && %run %t
// RUN: %compile-cxx -O2 -std=c++17 -D_GLIBCXX_ASSERTIONS %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>

static unsigned next(unsigned &State) {
  State = State * 1664525 + 1013904223;
  return State >> 20;
}

static void mix(size_t &Digest, size_t Value) { Digest = Digest * 31 + Value; }

/// The black nodes on every path down from \p Node, or a negative number if the tree is not sound.
static int blackHeight(const std::_Rb_tree_node_base *Node, bool MayBeRed) {
  if (!Node)
    return 0;
  const bool IsRed = Node->_M_color == std::_S_red;
  const int Left = blackHeight(Node->_M_left, !IsRed);
  return (IsRed && !MayBeRed) || Left != blackHeight(Node->_M_right, !IsRed) ? -1000
                                                                             : Left + !IsRed;
}

static size_t trees(unsigned State) {
  size_t Digest = 0;
  std::multimap<unsigned, int> Tree;
  for (int Round = 0; Round < 600; ++Round) {
    const auto Near = Tree.lower_bound(next(State) % 90);
    if (Near != Tree.end() && next(State) % 600 < unsigned(Round))
      Tree.erase(Near);
    else
      Tree.emplace(next(State) % 90, Round);
    mix(Digest, blackHeight(Tree.end()._M_node->_M_parent, false) < 0);
    mix(Digest, Tree.empty() ? 0 : Tree.begin()->second + Tree.rbegin()->second);
  }
  for (auto Each = Tree.rbegin(); Each != Tree.rend(); ++Each)
    mix(Digest, Each->second);
  while (!Tree.empty())
    mix(Digest, Tree.extract(Tree.begin()).mapped());
  return Digest + *std::set<int>{3, 1, 2}.begin();
}

static size_t tables(unsigned State) {
  size_t Digest = 0;
  std::unordered_map<std::string, int> Table;
  Table.max_load_factor(0.5F);
  std::string Key;
  for (int Round = 0; Round < 120; ++Round) {
    Key = Key.substr(0, next(State) % 24) + std::to_string(next(State) % 50);
    Table[Key] += Round;
    mix(Digest, std::hash<std::string>()(Key) + (Table.load_factor() > 0.5F));
  }
  Table.erase(Key);
  Table.rehash(0);
  for (const auto &[Name, Sum] : Table)
    Digest += Name.size() * Sum + Table.count(Name);
  return Digest;
}

static size_t lists(unsigned State) {
  std::list<unsigned> One, Other;
  for (int Round = 0; Round < 30; ++Round)
    One.push_front(next(State));
  One.swap(Other);
  Other.sort();
  One.splice(One.end(), Other, std::next(Other.begin(), 3), std::prev(Other.end(), 4));
  One.reverse();
  One.swap(Other);
  Other.pop_back();
  size_t Digest = 0;
  for (const auto &List : {One, Other})
    for (const unsigned Each : List)
      mix(Digest, Each);
  return Digest;
}

static size_t pointers(unsigned State) {
  size_t Digest = 0;
  auto Made = std::make_shared<unsigned>(next(State));
  const std::weak_ptr<unsigned> Watcher = Made;
  {
    const std::shared_ptr<unsigned> Own(new unsigned(7), [&](const unsigned *Ended) {
      mix(Digest, *Ended);
      delete Ended;
    });
    const std::function<size_t()> Read = [Made, Own] { return *Made + Own.use_count(); };
    mix(Digest, Read() + Watcher.lock().use_count());
  }
  Made.reset();
  return Digest + Watcher.expired();
}

/// The threads share one count.
static void shareAmongThreads() {
  long Owners = 0;
#pragma omp target map(Owners)
  {
    const auto Shared = std::make_shared<int>(1);
#pragma omp parallel for
    for (int I = 0; I < 200; ++I) {
      std::shared_ptr<int> Copy = Shared;
      escape(&Copy);
    }
    Owners = Shared.use_count();
  }
  EXPECT_EQ(Owners, 1, "after all copies have ended");
}

int main() {
  targetIsGpu();
  constexpr int Seeds = 4;
  size_t Got[Seeds][4];
#pragma omp target teams distribute parallel for map(from : Got)
  for (int Seed = 0; Seed < Seeds; ++Seed) {
    Got[Seed][0] = trees(Seed);
    Got[Seed][1] = tables(Seed);
    Got[Seed][2] = lists(Seed);
    Got[Seed][3] = pointers(Seed);
  }
  for (int Seed = 0; Seed < Seeds; ++Seed) {
    EXPECT_EQ(Got[Seed][0], trees(Seed), "seed %d", Seed);
    EXPECT_EQ(Got[Seed][1], tables(Seed), "seed %d", Seed);
    EXPECT_EQ(Got[Seed][2], lists(Seed), "seed %d", Seed);
    EXPECT_EQ(Got[Seed][3], pointers(Seed), "seed %d", Seed);
  }
  shareAmongThreads();
}
