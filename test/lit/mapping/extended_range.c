// A pointer between a section and its base is translated, whatever else is mapped in between.
// RUN: %compile -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

static double Data[1 << 20];

static void reach(double *Base, long Far) {
  double *Between = Base + Far / 2, *Inside = Base + Far / 4;
  Base[Far] = 0;
#pragma omp target data map(tofrom : Base[Far : 2], Between[0 : 1])
  {
#pragma omp target
    Base[Far] += 1;
#pragma omp target
    Inside[Far - Far / 4] += 2;
  }
  EXPECT_EQ(Base[Far], 3, "%ld elements from the base", Far);
}

int main(void) {
  for (long Far = 8; Far < COUNT_OF(Data) / 2; Far *= 7) {
    reach(Data + COUNT_OF(Data) / 2, Far);
    reach(Data + COUNT_OF(Data) / 2, -Far);
  }
}
