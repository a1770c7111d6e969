// Neighbouring elements are reached by steps from one offset. That holds for signed and unsigned
// subscripts, and for those that wrap around in 32 bits.
// RUN: %compile -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <stddef.h>

enum { Room = 4096 };
static int In[Room], Out[Room];

#pragma omp begin declare target
static inline int around(const int *Middle, ptrdiff_t Width, int Row, unsigned Column,
                         unsigned Back) {
  const int Sum = Middle[Row * Width + Column] + 2 * Middle[(Row - 1) * Width + Column + 1] +
                  3 * Middle[(Row + 2) * Width + (Column + 2)];
  // The subscript is one less than Column, by way of an overflow.
  return Column % 3 ? Sum + Middle[(Row + 1) * Width + (Column + Back)] : Sum;
}
#pragma omp end declare target

static void run(ptrdiff_t Width, int Rows, unsigned Columns, unsigned Back) {
#pragma omp target teams distribute parallel for collapse(2) num_teams(2) thread_limit(5)
  for (int Row = -Rows; Row < Rows; ++Row)
    for (unsigned Column = 0; Column < Columns; ++Column)
      Out[Room / 2 + Row * Width + Column] = around(In + Room / 2, Width, Row, Column, Back);
  for (int Row = -Rows; Row < Rows; ++Row)
    for (unsigned Column = 0; Column < Columns; ++Column)
      EXPECT_EQ(Out[Room / 2 + Row * Width + Column],
                around(In + Room / 2, Width, Row, Column, Back), "row %d, column %u of %td", Row,
                Column, Width);
}

int main(void) {
  for (int At = 0; At < Room; ++At)
    In[At] = At * At % 1009;
  run(20, 6, 17, -1U);
  run(-33, 9, 8, -1U);
  return 0;
}
