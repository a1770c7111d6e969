// Runs a test's inDouble and inFloat on the device and on the host, and compares what they check.
#pragma once

#include "../../Inputs/expect.h"

enum { MaxResults = 256 };

struct Results {
  int Count;
  double Values[MaxResults];
  /// Only on the host.
  const char **Names;
};

#define CHECKED(Expression) record(Out, (Expression), NAME_OF(Expression));
#if defined(__NVPTX__) || defined(__AMDGCN__)
#define NAME_OF(Expression) NULL
#else
#define NAME_OF(Expression) #Expression
#endif

__attribute__((noinline)) static void record(struct Results *Out, double Value, const char *Name) {
  if (Out->Names)
    Out->Names[Out->Count] = Name;
  Out->Values[Out->Count++] = Value;
}

/// X takes extreme values too. Y is moderate and not zero, and N a small positive number.
static void inDouble(struct Results *Out, double X, double Y, int N);
static void inFloat(struct Results *Out, float X, float Y, int N);

static void evaluate(struct Results *Out, int Case, const double *X, const double *Y) {
  if (Case % 2)
    inFloat(Out, (float)X[Case / 2], (float)Y[Case / 2], 1 + Case % 5);
  else
    inDouble(Out, X[Case / 2], Y[Case / 2], 1 + Case % 5);
}

static int agrees(double Actual, double Expected, double Tolerance) {
  if (__builtin_isnan(Expected))
    return __builtin_isnan(Actual);
  if (__builtin_isinf(Expected))
    return Actual == Expected;
  return __builtin_fabs(Actual - Expected) <= Tolerance * __builtin_fabs(Expected);
}

/// Prints each difference, and returns whether there was one.
static int compareWithHost(void) {
  const double Infinity = __builtin_inf(), NotANumber = __builtin_nan("");
  const double X[] = {0.3, -0.7, 1.5, -2.5, 11.25, 33.1, 1e-30, 0, 3e6, 1e30, Infinity, NotANumber};
  const double Y[] = {1.7, 2.5, -0.4, 3, -1.5, 0.6, 1.25, -3.5, 2, 0.5, -2, 14.5};
  enum { Cases = 2 * COUNT_OF(X) };
  static struct Results Device[Cases];
  targetIsGpu();
#pragma omp target parallel for num_threads(Cases) map(Device) map(to : X, Y)
  for (int Case = 0; Case < Cases; ++Case)
    evaluate(&Device[Case], Case, X, Y);

  int Differs = 0;
  for (int Case = 0; Case < Cases; ++Case) {
    const char *Names[MaxResults];
    struct Results Host = {0, {0}, Names};
    evaluate(&Host, Case, X, Y);
    EXPECT(Host.Count > 0 && Device[Case].Count == Host.Count, "case %d", Case);
    for (int I = 0; I < Host.Count; ++I) {
      if (agrees(Device[Case].Values[I], Host.Values[I], Case % 2 ? 1e-5 : 1e-13))
        continue;
      printf("%s with X = %g, Y = %g in %s is %.17g, not %.17g\n", Names[I], X[Case / 2],
             Y[Case / 2], Case % 2 ? "float" : "double", Device[Case].Values[I], Host.Values[I]);
      Differs = 1;
    }
  }
  return Differs;
}
