// Kernels have the vendor's math library.
// REQUIRES: !amd || rocm-libs
// UNSUPPORTED: eager
// RUN: %compile -O0 %s -o %t -lm && %run %t
// RUN: %compile -O2 %s -o %t -lm && %run %t
#include "../Inputs/expect.h"

#include <math.h>

enum { Count = 40, Functions = 6 };

static void evaluate(double X, double *Results) {
  Results[0] = sin(X);
  Results[1] = exp(X / 8);
  Results[2] = log(X);
  Results[3] = pow(X, 1.5);
  Results[4] = sqrt(X);
  Results[5] = cosf((float)X);
}

int main(void) {
  double Results[Count][Functions], Expected[Functions];
  targetIsGpu();
#pragma omp target parallel for map(from : Results)
  for (int I = 0; I < Count; ++I)
    evaluate(0.3 + I, Results[I]);
  for (int I = 0; I < Count; ++I) {
    evaluate(0.3 + I, Expected);
    for (int F = 0; F < Functions; ++F)
      EXPECT(fabs(Results[I][F] - Expected[F]) <= (F == 5 ? 1e-6 : 1e-14) * (1 + fabs(Expected[F])),
             "function %d of %g is %.17g", F, 0.3 + I, Results[I][F]);
  }
}
