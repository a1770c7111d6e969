// A program with one bug, and with -DMENDED its twin without it.
#pragma once

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef MENDED
#define BUG(Wrong, Right) Right
#else
#define BUG(Wrong, Right) Wrong
#endif

enum { N = 128 };

static inline void fill(int *Values) {
  for (int I = 0; I < N; ++I)
    Values[I] = I;
}
