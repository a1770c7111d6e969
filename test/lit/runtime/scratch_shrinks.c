// The host memory that a construct of very many items has needed goes back afterwards.
// REQUIRES: host
// UNSUPPORTED: sanitized
// RUN: %compile -O2 -fopenmp-version=52 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <malloc.h>

enum { Items = 200000 };
static char Data[Items];

static size_t held(void) { return mallinfo2().uordblks + mallinfo2().hblkhd; }

int main(void) {
#pragma omp target enter data map(to : Data)
  const size_t Before = held();
#pragma omp target update to(iterator(At = 0 : Items) : Data[At : 1])
  EXPECT(held() < Before + (1 << 20), "%zu bytes more", held() - Before);
}
