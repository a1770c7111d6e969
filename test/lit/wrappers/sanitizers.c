// A program with a sanitizer builds for each device and runs clean. On the host device, the
// sanitizer finds the faults of its regions.
// REQUIRES: host || lazy
// UNSUPPORTED: sanitized, check
// RUN: %compile -O1 -g -Wno-option-ignored -fsanitize=address,undefined %s -o %t
// RUN: %run %t
// RUN: %if host %{ env FERRY_POOL_SIZE=0 not %run %t overrun 2>&1 | FileCheck %s %}
// RUN: %compile -O0 -g -Wno-option-ignored -fsanitize=thread -c %s -o %t.o
// RUN: %compile -Wno-option-ignored -fsanitize=thread %t.o -o %t
// RUN: env TSAN_OPTIONS=ignore_noninstrumented_modules=1 %run %t
#include "../Inputs/expect.h"

#include <limits.h>

enum { Length = 8 };

int Offsets[3];
#pragma omp declare target(Offsets)

int main(int Count, char **Arguments) {
  const int IsFaulty = Count > 1 && Arguments[1][0];
  int Data[Length] = {0};
  Offsets[1] = IsFaulty ? INT_MAX : 10;
#pragma omp target update to(Offsets)
#pragma omp target teams distribute parallel for map(Data)
  for (int I = 0; I < Length + IsFaulty; ++I)
    // CHECK: sanitizers.c:[[@LINE+3]]:{{.*}} runtime error: signed integer overflow
    // CHECK: AddressSanitizer: heap-buffer-overflow
    // CHECK-NEXT: WRITE of size 4
    *(&Data[0] + I) = I + Offsets[1];
  EXPECT_EQ(Data[Length - 1], 17, "the last element");
}
