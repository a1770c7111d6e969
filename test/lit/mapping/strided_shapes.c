// Strided updates move the right elements of a matrix, a pointer's section and a member array.
// UNSUPPORTED: plain-clang && !clang-23
// RUN: %compile -O1 %s -o %t && %run %t
#include "../Inputs/expect.h"

enum { Rows = 4, Columns = 6, Count = Rows * Columns };
static int Matrix[Rows][Columns];
static struct {
  int Before[3], Array[Count];
} Record;

/// Maps the elements as ones, and leaves zeros on the host.
static void mapAsOnes(int *Data) {
  for (int Index = 0; Index < Count; ++Index)
    Data[Index] = 1;
#pragma omp target enter data map(to : Data[0 : Count])
  for (int Index = 0; Index < Count; ++Index)
    Data[Index] = 0;
}

/// Unmaps the elements, and gives a bit for each one that came back.
static long moved(int *Data) {
#pragma omp target exit data map(delete : Data[0 : Count])
  long Bits = 0;
  for (int Index = 0; Index < Count; ++Index)
    Bits |= (long)Data[Index] << Index;
  return Bits;
}

int main(void) {
  targetIsGpu();
  int *Flat = &Matrix[0][0];
  mapAsOnes(Flat);
#pragma omp target update from(Matrix[1 : 2][1 : 2 : 3])
  EXPECT_EQ(moved(Flat), 1 << 7 | 1 << 10 | 1 << 13 | 1 << 16, "stepping over columns");

  mapAsOnes(Flat);
#pragma omp target update from(Matrix[0 : 2 : 2][2 : 1])
  EXPECT_EQ(moved(Flat), 1 << 2 | 1 << 14, "stepping over rows");

  mapAsOnes(Flat);
#pragma omp target update from(Matrix[0 : 2 : 3][0 : 1])
  EXPECT_EQ(moved(Flat), 1 << 0 | 1 << 18, "the first column");

  mapAsOnes(Flat);
#pragma omp target update from(Matrix[2 : 2][0 : 1 : 2])
  EXPECT_EQ(moved(Flat), 1 << 12 | 1 << 18, "the first column of later rows");

  mapAsOnes(Flat);
#pragma omp target update from(Flat[2 : 3 : 5])
  EXPECT_EQ(moved(Flat), 1 << 2 | 1 << 7 | 1 << 12, "through a pointer");

  for (volatile int Taken = 1; Taken <= 2; ++Taken) {
    mapAsOnes(Flat);
#pragma omp target update from(Flat[3 : Taken : 4])
    EXPECT_EQ(moved(Flat), 1 << 3 | (Taken - 1) << 7, "a variable count of %d", Taken);
  }

  mapAsOnes(Record.Array);
#pragma omp target update from(Record.Array[1 : 3 : 2])
  EXPECT_EQ(moved(Record.Array), 1 << 1 | 1 << 3 | 1 << 5, "a member");
}
