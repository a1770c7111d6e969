// Checks inside kernels.
#pragma once

#include "../../Inputs/expect.h"

#pragma omp begin declare target
/// The line of a check that failed, or 0.
int FaultyLine;

static inline void noteFault(int Line) {
#pragma omp atomic write
  FaultyLine = Line;
}
#pragma omp end declare target

#define REQUIRE(...) ((__VA_ARGS__) ? (void)0 : noteFault(__LINE__))

/// Ends the program if a REQUIRE has failed. The arguments are as for printf, and name the case.
#define EXPECT_NO_FAULT(...)                                                                       \
  do {                                                                                             \
    _Pragma("omp target update from(FaultyLine)");                                                 \
    EXPECT_EQ(FaultyLine, 0, __VA_ARGS__);                                                         \
  } while (0)
