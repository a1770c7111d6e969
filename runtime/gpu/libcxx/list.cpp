// The links of std::list, which libstdc++ keeps in its shared library. A list is a ring, of which
// one node is its header.

// NOLINTBEGIN(bugprone-std-namespace-modification, readability-identifier-naming)
namespace std::__detail {

struct _List_node_base {
  using Node = _List_node_base;

  /// Puts this node before \p Place.
  [[gnu::weak]] void _M_hook(Node *Place);
  [[gnu::weak]] void _M_unhook();
  /// Moves the nodes from \p First up to \p End before this one.
  [[gnu::weak]] void _M_transfer(Node *First, Node *End);
  [[gnu::weak]] void _M_reverse();
  /// Exchanges the nodes of two headers.
  [[gnu::weak]] static void swap(Node &One, Node &Other);

  Node *Next, *Previous;
};

static void join(_List_node_base *Earlier, _List_node_base *Later) {
  Earlier->Next = Later;
  Later->Previous = Earlier;
}

void _List_node_base::_M_hook(Node *Place) {
  join(Place->Previous, this);
  join(this, Place);
}

void _List_node_base::_M_unhook() { join(Previous, Next); }

void _List_node_base::_M_transfer(Node *First, Node *End) {
  if (this == End || First == End)
    return;
  Node *Last = End->Previous;
  join(First->Previous, End);
  join(Previous, First);
  join(Last, this);
}

void _List_node_base::_M_reverse() {
  Node *Each = this;
  do {
    *Each = {Each->Previous, Each->Next};
    Each = Each->Previous;
  } while (Each != this);
}

void _List_node_base::swap(Node &One, Node &Other) {
  const auto Take = [](Node &Header, Node Links, const Node &From) {
    const bool IsEmpty = Links.Next == &From;
    join(&Header, IsEmpty ? &Header : Links.Next);
    join(IsEmpty ? &Header : Links.Previous, &Header);
  };
  const Node Kept = One;
  Take(One, Other, Other);
  Take(Other, Kept, One);
}

} // namespace std::__detail
// NOLINTEND(bugprone-std-namespace-modification, readability-identifier-naming)
