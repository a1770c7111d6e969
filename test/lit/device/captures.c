// A parallel region may use any number of variables from outside it. The runtime passes 64 by
// themselves, and any more in a block.
// REQUIRES: gpu
// UNSUPPORTED: eager
// RUN: %compile -O0 %s -o %t && %run %t
// RUN: %compile -O2 %s -o %t && %run %t
// RUN: %compile -O0 -DMORE %s -o %t && %run %t
// RUN: %compile -O2 -DMORE %s -o %t && %run %t
#include "../Inputs/expect.h"

#define SEVEN(F, A) F(A, 0) F(A, 1) F(A, 2) F(A, 3) F(A, 4) F(A, 5) F(A, 6)
#define SIXTY_THREE(F)                                                                             \
  SEVEN(F, 1)                                                                                      \
  SEVEN(F, 2) SEVEN(F, 3) SEVEN(F, 4) SEVEN(F, 5) SEVEN(F, 6) SEVEN(F, 7) SEVEN(F, 8) SEVEN(F, 9)
#ifdef MORE
#define EACH(F) SIXTY_THREE(F) F(9, 9) SEVEN(F, 10)
#else
#define EACH(F) SIXTY_THREE(F)
#endif

#define DECLARE(A, B) unsigned V##A##B = A##B;
#define MIX(A, B) Hash = Hash * 31 + V##A##B;

int main(void) {
  unsigned Results[2] = {0};
#pragma omp target map(Results)
  {
    EACH(DECLARE)
    stayGeneric();
    // Workers run the region in one round, and the main thread in the other.
    for (int Active = 0; Active < 2; ++Active) {
      unsigned Hash = 0;
#pragma omp parallel if (Active)
#pragma omp single
      {
        EACH(MIX);
      }
      Results[Active] = Hash;
    }
  }
  unsigned Hash = 0;
  EACH(DECLARE)
  EACH(MIX)
  EXPECT_EQ(Results[0], Hash, "on the main thread");
  EXPECT_EQ(Results[1], Hash, "on a worker");

  unsigned Combined = 0;
#pragma omp target parallel map(Combined)
#pragma omp single
  {
    unsigned Hash = 0;
    EACH(MIX)
    Combined = Hash;
  }
  EXPECT_EQ(Combined, Hash, "in a combined construct");
}
