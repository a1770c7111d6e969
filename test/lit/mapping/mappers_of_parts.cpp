// A default mapper applies to every part of a mapped object, with the map type of each use.
// UNSUPPORTED: plain-clang
// RUN: %compile-cxx -Wno-openmp-mapping -O0 -g %s -o %t && %run %t
// RUN: %compile-cxx -Wno-openmp-mapping -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

namespace {

int Cells[16][4], NextCells = 0;

namespace rows {
struct Row {
  int Width = 4, *Values = Cells[NextCells++ % 16];
};
#pragma omp declare mapper(Row R) map(R, R.Values[0 : R.Width])
} // namespace rows
using rows::Row;

struct Entry {
  int Tag = 0;
  Row Inner;
};
struct Deep {
  char Tag = 0;
  Entry Grid[2][2];
};
struct Derived : Entry, Row {
  int Own = 0;
};
struct Table {
  int Tag = 0;
  Entry *Entries = new Entry[2];
  ~Table() { delete[] Entries; }
};
#pragma omp declare mapper(Table T) map(T, T.Entries[0 : 2])

#pragma omp begin declare target
int &cellOf(Row &Of) { return Of.Values[3]; }
int &cellOf(Entry &Of) { return cellOf(Of.Inner); }
int &cellOf(Deep &Of) { return cellOf(Of.Grid[1][1]); }
int &cellOf(Derived &Of) { return Of.Values[3]; }
int &cellOf(Table &Of) { return cellOf(Of.Entries[1]); }
#pragma omp end declare target

template <typename T> void useInEveryWay(const char *Kind) {
  T Many[3], One;
  T *Pointer = Many;
  cellOf(Many[2]) = 1;
#pragma omp target enter data map(to : Pointer[1 : 2])
#pragma omp target
  Pointer[2].Tag = cellOf(Pointer[2]) += 10;
#pragma omp target exit data map(from : Pointer[1 : 2])
  EXPECT(cellOf(Many[2]) == 11 && Many[2].Tag == 11, "to and then from: %s", Kind);
  EXPECT(!omp_target_is_present(&cellOf(Many[2]), omp_get_default_device()), "%s", Kind);

#pragma omp target map(to : Many)
  Many[2].Tag = cellOf(Many[2]) = 0;
  EXPECT(cellOf(Many[2]) == 11 && Many[2].Tag == 11, "to alone: %s", Kind);

  cellOf(One) = 5;
#pragma omp target
  ++cellOf(One);
  EXPECT_EQ(cellOf(One), 6, "an implicit map: %s", Kind);

#pragma omp target data map(alloc : One)
  {
    cellOf(One) = 20;
#pragma omp target update to(One)
#pragma omp target
    One.Tag = ++cellOf(One);
    EXPECT_EQ(cellOf(One), 20, "before the update: %s", Kind);
#pragma omp target update from(One)
  }
  EXPECT(cellOf(One) == 21 && One.Tag == 21, "updates: %s", Kind);

#pragma omp target data map(to : Pointer[2 : 1])
  {
#pragma omp target
    cellOf(Pointer[2]) = 30;
#pragma omp target update from(Pointer[2 : 1])
  }
  EXPECT_EQ(cellOf(Many[2]), 30, "one element, far from its base: %s", Kind);
}

struct Partial {
  int Mapped, Left;
};
struct Around {
  Partial Part;
  int After;
};

void aMapperThatLeavesMembersOut() {
#pragma omp declare mapper(Partial P) map(P.Mapped)
  Around Pair[2] = {};
#pragma omp target map(Pair[0 : 2])
  Pair[1] = {{1, 2}, 3};
  EXPECT(Pair[1].Part.Mapped == 1 && Pair[1].Part.Left == 0 && Pair[1].After == 3, "in a block");
}

struct Viewer {
  int Tag, &Seen;
};
#pragma omp declare mapper(Viewer V) map(V.Tag, V.Seen)

void aReferenceInAMapper() {
  int Value = 4;
  Viewer Of{3, Value};
#pragma omp target map(Of)
  Of.Seen *= Of.Tag;
  EXPECT(Value == 12 && &Of.Seen == &Value, "a member that is a reference");
}

void itemsInAnyOrder() {
  Entry First;
  int Plain = 1;
  cellOf(First) = 2;
#pragma omp target map(First.Tag, Plain, First.Inner)
  First.Tag = cellOf(First) += Plain;
  EXPECT(First.Tag == 3 && cellOf(First) == 3, "each item keeps its own mapper");
}

} // namespace

int main() {
  useInEveryWay<Entry>("a member");
  useInEveryWay<Deep>("an array in a member");
  useInEveryWay<Derived>("a base");
  useInEveryWay<Table>("what another mapper names");
  aMapperThatLeavesMembersOut();
  aReferenceInAMapper();
  itemsInAnyOrder();
}
