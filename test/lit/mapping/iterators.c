// An iterator in map, to and from names an item for each of its values.
// UNSUPPORTED: plain-clang
// RUN: %compile -fopenmp-version=52 -O0 -g %s -o %t && %run %t
// RUN: %compile -fopenmp-version=52 -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

enum { Rows = 5, Columns = 8 };
static int Storage[Rows][Columns + 1];

struct Jagged {
  int Count, Width, **Rows;
};
#pragma omp declare mapper(struct Jagged J) map(J, J.Rows[0 : J.Count])                            \
    map(iterator(I = 0 : J.Count), tofrom : J.Rows[I][0 : J.Width])

struct Row {
  int Width, *Cells;
};
#pragma omp declare mapper(struct Row R) map(R, R.Cells[0 : R.Width])

struct Pairs {
  int *Cells;
};
#pragma omp declare mapper(struct Pairs P) map(iterator(I = 0 : 2), tofrom : P.Cells[4 * I : 2])

static int isPresent(const void *Host) {
  return omp_target_is_present(Host, omp_get_default_device());
}

static void reset(int **Table) {
  for (int Row = 0; Row < Rows; ++Row) {
    Table[Row] = Storage[Row];
    for (int Column = 0; Column < Columns; ++Column)
      Storage[Row][Column] = 10 * Row + Column;
  }
}

static void enterUpdateAndExit(int **Table, int Count) {
#pragma omp target enter data map(to : Table[0 : Count])                                           \
    map(iterator(I = 0 : Count), to : Table[I][0 : I + 1])
  for (int Row = 0; Row < Count; ++Row)
    EXPECT(isPresent(&Table[Row][Row]) && !isPresent(&Table[Row][Row + 1]), "row %d", Row);
#pragma omp target teams distribute parallel for
  for (int Row = 0; Row < Count; ++Row)
    Table[Row][Row] += 100;
#pragma omp target update from(iterator(I = Count - 1 : -1 : -2) : Table[I][I])
  for (int Row = 0; Row < Count; ++Row) {
    EXPECT_EQ(Table[Row][Row], 11 * Row + (Row % 2 ? 0 : 100), "a step of -2, row %d", Row);
    Table[Row][0] = -Row;
  }
#pragma omp target update to(iterator(long I = 1 : 3) : Table[I][0 : 1]) nowait
#pragma omp taskwait
#pragma omp target exit data map(release : Table[0 : Count])                                       \
    map(iterator(I = 0 : Count), from : Table[I][0 : I + 1])
  for (int Row = 1; Row < Count; ++Row) {
    EXPECT(!isPresent(Table[Row]) && Table[Row] == Storage[Row], "row %d is gone", Row);
    EXPECT_EQ(Table[Row][0], Row < 3 ? -Row : 10 * Row, "row %d", Row);
  }
}

static void onRegions(void) {
  int *Table[Rows], Scale = 2;
  reset(Table);
#pragma omp target map(iterator(I = 0 : Rows), tofrom : Scale, Table[I][2 : 3])
  for (int Row = 0; Row < Rows; ++Row)
    Table[Row][4] *= Scale;
  for (int Row = 0; Row < Rows; ++Row)
    EXPECT(Table[Row] == Storage[Row] && Table[Row][4] == 20 * Row + 8, "row %d", Row);

  int Grid[4][4] = {{0}};
#pragma omp target map(iterator(I = 0 : 4, J = 0 : 4 : 3), from : Grid[I][J])
  for (int At = 0; At < 16; ++At)
    Grid[At / 4][At % 4] = 1;
  for (int At = 0; At < 16; ++At)
    EXPECT_EQ(Grid[At / 4][At % 4], At % 4 % 3 == 0, "two iterators, element %d", At);

  int *Flat = Storage[0];
#pragma omp target data map(iterator(I = 0 : 2), from : Flat[4 * I : 2])
#pragma omp target
  Flat[0] = Flat[1] = Flat[4] = Flat[5] = -1;
  EXPECT(Flat[1] == -1 && Flat[2] == 2 && Flat[5] == -1 && !isPresent(Flat), "parts of one array");

#pragma omp target enter data map(iterator(I = Scale : 0), to : Table[I][0 : 1])
  EXPECT(!isPresent(Table[0]) && !isPresent(Table[2]), "an empty range");
}

static void withMappers(int **Table) {
  struct Jagged Matrix = {Rows, Columns, Table};
#pragma omp target
  Matrix.Rows[3][7] = -Matrix.Rows[4][1];
  EXPECT(Storage[3][7] == -41 && Matrix.Rows == Table && Table[3] == Storage[3], "in a mapper");

  struct Row Some[3] = {{4, Table[0]}, {4, Table[1]}, {4, Table[2]}};
#pragma omp target map(iterator(I = 0 : 3 : 2), tofrom : Some[I])
  Some[0].Cells[1] = Some[2].Cells[3];
  EXPECT_EQ(Storage[0][1], 23, "items that have a mapper");

  struct Pairs Spaced = {Table[1]};
#pragma omp target
  Spaced.Cells[5] = -Spaced.Cells[1];
  EXPECT_EQ(Storage[1][5], -11, "parts of one array, in a mapper");
}

static void singleElements(int *Cells) {
#pragma omp target enter data map(iterator(I = 0 : Columns - 2), to : Cells[I])
#pragma omp target
  for (int At = 0; At < Columns - 2; ++At)
    Cells[At] = -1;
#pragma omp target update from(iterator(I = 1 : Columns : 2) : Cells[I])
#pragma omp target exit data map(iterator(I = 0 : Columns), delete : Cells[I])
  for (int At = 0; At < Columns; ++At)
    EXPECT(!isPresent(&Cells[At]) && (Cells[At] == -1) == (At % 2 && At < Columns - 2), "%d", At);
}

int main(void) {
  int *Table[Rows];
  reset(Table);
  enterUpdateAndExit(Table, Rows);
  onRegions();
  reset(Table);
  withMappers(Table);
  singleElements(Table[4]);
}
