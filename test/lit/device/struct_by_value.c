// A function that only reads a struct passed by value gets the right one, wherever the caller keeps
// it.
// UNSUPPORTED: eager
// RUN: %compile -O1 %s -o %t && %run %t
// RUN: %compile -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

struct Span {
  long Low, High, Step;
};

static long steps(struct Span S) { return (S.High - S.Low) / S.Step; }

int main(void) {
  struct Span Mapped = {3, 1003, 10};
  long Steps = 0;
#pragma omp target map(to : Mapped) map(from : Steps)
  Steps = steps(Mapped);
  EXPECT_EQ(Steps, 100, "a mapped struct");
}
