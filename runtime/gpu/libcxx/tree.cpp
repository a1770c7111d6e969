// The red-black trees of std::map and std::set, which libstdc++ keeps in its shared library.
//
// A tree has a header node. That is red, its parent is the root, whose parent it is in turn, and
// its children are the first node and the last.

namespace {

enum Side : bool { Left, Right };
enum Color : int { Red, Black };

Side other(Side One) { return Side(!One); }

} // namespace

// NOLINTBEGIN(bugprone-std-namespace-modification)
namespace std {
struct _Rb_tree_node_base {
  Color Paint;
  _Rb_tree_node_base *Parent, *Child[2];
};
} // namespace std

namespace {

using Node = std::_Rb_tree_node_base;

bool isRed(const Node *Any) { return Any && Any->Paint == Red; }
bool isHeader(const Node *Any) { return Any->Paint == Red && Any->Parent->Parent == Any; }
Side sideOf(const Node *Child) { return Side(Child->Parent->Child[Right] == Child); }

Node *outermost(Node *From, Side To) {
  while (From->Child[To])
    From = From->Child[To];
  return From;
}

/// The header comes after the last node, and before the first.
Node *neighbour(const Node *From, Side To) {
  if (isHeader(From))
    return From->Child[other(To)];
  if (From->Child[To])
    return outermost(From->Child[To], other(To));
  while (!isHeader(From->Parent) && sideOf(From) == To)
    From = From->Parent;
  return From->Parent;
}

/// Gives \p Old's place under its parent to \p New, which may be null.
void replace(Node *Old, Node *New, Node &Header) {
  (Old == Header.Parent ? Header.Parent : Old->Parent->Child[sideOf(Old)]) = New;
  if (New)
    New->Parent = Old->Parent;
}

void adopt(Node *Parent, Side At, Node *Child) {
  Parent->Child[At] = Child;
  if (Child)
    Child->Parent = Parent;
}

/// Moves \p Top down to the side \p To.
void rotate(Node *Top, Side To, Node &Header) {
  Node *Risen = Top->Child[other(To)];
  adopt(Top, other(To), Risen->Child[To]);
  replace(Top, Risen, Header);
  adopt(Risen, To, Top);
}

void separateReds(Node *Lower, Node &Header) {
  while (Lower != Header.Parent && isRed(Lower->Parent)) {
    Node *Upper = Lower->Parent, *Top = Upper->Parent;
    const Side Own = sideOf(Upper);
    Top->Paint = Red;
    if (Node *Uncle = Top->Child[other(Own)]; isRed(Uncle)) {
      Upper->Paint = Uncle->Paint = Black;
      Lower = Top;
      continue;
    }
    if (sideOf(Lower) != Own)
      rotate(Upper, Own, Header);
    Top->Child[Own]->Paint = Black;
    rotate(Top, other(Own), Header);
    break;
  }
  Header.Parent->Paint = Black;
}

/// The paths through that side of \p Parent have one black node too few.
void restoreBlacks(Node *Parent, Side Short, Node &Header) {
  for (; Parent != &Header; Short = sideOf(Parent), Parent = Parent->Parent) {
    const Side Long = other(Short);
    if (isRed(Parent->Child[Long])) {
      Parent->Child[Long]->Paint = Black;
      Parent->Paint = Red;
      rotate(Parent, Short, Header);
    }
    Node *Sibling = Parent->Child[Long];
    if (isRed(Sibling->Child[Left]) || isRed(Sibling->Child[Right])) {
      if (!isRed(Sibling->Child[Long]))
        rotate(Sibling, Long, Header);
      Sibling = Parent->Child[Long];
      Sibling->Paint = Parent->Paint;
      Parent->Paint = Sibling->Child[Long]->Paint = Black;
      return rotate(Parent, Short, Header);
    }
    Sibling->Paint = Red;
    if (isRed(Parent)) {
      Parent->Paint = Black;
      return;
    }
  }
}

} // namespace

namespace std {

[[gnu::weak]] Node *_Rb_tree_increment(const Node *From) { return neighbour(From, Right); }
[[gnu::weak]] Node *_Rb_tree_increment(Node *From) { return neighbour(From, Right); }
[[gnu::weak]] Node *_Rb_tree_decrement(const Node *From) { return neighbour(From, Left); }
[[gnu::weak]] Node *_Rb_tree_decrement(Node *From) { return neighbour(From, Left); }

[[gnu::weak]] void _Rb_tree_insert_and_rebalance(bool GoesLeft, Node *New, Node *Parent,
                                                 Node &Header) {
  *New = {Red, Parent, {}};
  const Side At = GoesLeft ? Left : Right;
  if (Parent == &Header) {
    Header.Parent = Header.Child[Left] = Header.Child[Right] = New;
  } else {
    Parent->Child[At] = New;
    if (Header.Child[At] == Parent)
      Header.Child[At] = New;
  }
  separateReds(New, Header);
}

/// Takes \p Old out, and gives it back.
[[gnu::weak]] Node *_Rb_tree_rebalance_for_erase(Node *Old, Node &Header) {
  if (Header.Child[Left] == Old)
    Header.Child[Left] = neighbour(Old, Right);
  if (Header.Child[Right] == Old)
    Header.Child[Right] = neighbour(Old, Left);

  // A node with two children hands its place to its successor, which has at most one.
  Node *Moved = Old->Child[Left] && Old->Child[Right] ? neighbour(Old, Right) : Old;
  Node *Orphan = Moved->Child[Left] ? Moved->Child[Left] : Moved->Child[Right];
  Node *Parent = Moved->Parent == Old ? Moved : Moved->Parent;
  const Side Short = sideOf(Moved);
  const Color Lost = Moved->Paint;
  replace(Moved, Orphan, Header);
  if (Moved != Old) {
    Moved->Paint = Old->Paint;
    adopt(Moved, Left, Old->Child[Left]);
    adopt(Moved, Right, Old->Child[Right]);
    replace(Old, Moved, Header);
  }
  if (Orphan)
    Orphan->Paint = Black;
  else if (Lost == Black)
    restoreBlacks(Parent, Short, Header);
  return Old;
}

} // namespace std
// NOLINTEND(bugprone-std-namespace-modification)
