// A `loop` over teams runs each iteration once however it is spelled, with its clauses, and with
// `loop` and `parallel` constructs inside it.
// RUN: %compile -fopenmp-version=52 -O0 %s -o %t && %run %t
// RUN: %compile -fopenmp-version=52 -Wno-pass-failed -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

enum { Rows = 7, Columns = 50 };

static int label(int Row, int Column) { return 100 * Row + Column; }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define COMBINED(Clauses) PRAGMA(omp target teams loop num_teams(2) Clauses)
#define SPLIT(Clauses)                                                                             \
  PRAGMA(omp target map(Total, Row)) PRAGMA(omp teams loop num_teams(2) Clauses)
// NOLINTEND(bugprone-macro-parentheses)

#define CHECK_ROWS(Directive, ...)                                                                 \
  {                                                                                                \
    int Grid[Rows][Columns] = {0}, Total = 0, Row = 0, Scratch = 0;                                \
    Directive(reduction(+ : Total) private(Scratch)) for (Row = 0; Row < Rows; ++Row) {            \
      Scratch = 100 * Row;                                                                         \
      __VA_ARGS__                                                                                  \
    }                                                                                              \
    for (int Cell = 0; Cell < Rows * Columns; ++Cell)                                              \
      EXPECT_EQ(Grid[Cell / Columns][Cell % Columns], label(Cell / Columns, Cell % Columns),       \
                "cell %d, line %d, %s", Cell, __LINE__, #Directive);                               \
    EXPECT_EQ(Total, Rows * Columns, "the total, line %d, %s", __LINE__, #Directive);              \
  }
#define CHECK_BOTH(...) CHECK_ROWS(COMBINED, __VA_ARGS__) CHECK_ROWS(SPLIT, __VA_ARGS__)

// clang-format off
static void innerLoops(void) {
  CHECK_BOTH(
    for (int Column = 0; Column < Columns; ++Column, ++Total)
      Grid[Row][Column] += Scratch + Column;)
  CHECK_BOTH(
    int Count = 0, Column, Value = -1;
    PRAGMA(omp loop reduction(+ : Count) private(Value) lastprivate(Column))
    for (Column = 0; Column < Columns; ++Column) {
      Value = Scratch + Column;
      Grid[Row][Column] += Value;
      ++Count;
    }
    Total += Column == Columns && Value == -1 ? Count : 0;)
}

static void innerRegions(void) {
  CHECK_BOTH(
    PRAGMA(omp parallel for)
    for (int Column = 0; Column < Columns; ++Column)
      Grid[Row][Column] += label(Row, Column);
    Total += Columns;)
  CHECK_BOTH(
    int Offsets[2] = {Scratch, 0}, *Offset = Offsets;
    PRAGMA(omp parallel loop reduction(+ : Total))
    for (int Column = 0; Column < Columns; ++Column) {
      Grid[Row][Column] += *Offset + Column;
      ++Total;
    })
}
// clang-format on

static void lastRow(int Size) {
  int Row = -1, Seen[Columns] = {0};
#pragma omp target teams loop lastprivate(Row) map(Row)
  for (Row = 0; Row < Size; ++Row)
    ++Seen[Row];
  EXPECT_EQ(Row, Size, "the counter");
#pragma omp target teams num_teams(3)
#pragma omp loop
  for (int I = 0; I < Size; ++I)
    ++Seen[I];
  for (int I = 0; I < Size; ++I)
    EXPECT_EQ(Seen[I], 2, "iteration %d", I);
}

int main(void) {
  innerLoops();
  innerRegions();
  lastRow(Columns);
}
