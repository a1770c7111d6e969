// On Arm, the host's options and intrinsics stay out of GPU code, and `char` has no sign on either
// side.
// REQUIRES: aarch64
// RUN: %compile-cxx -O2 -mcpu=neoverse-n1 -mbranch-protection=standard -moutline-atomics %s -o %t && %run %t
// RUN: %if emulated && host %{ env QEMU_PAGESIZE=65536 %t %}
// RUN: %compile-cxx -fsigned-char %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <cmath>
#ifdef __ARM_NEON
#include <arm_neon.h>
#endif

#pragma omp begin declare target
static float sumOfFour(const float *Values) {
#ifdef __ARM_NEON
  return vaddvq_f32(vld1q_f32(Values));
#else
  return Values[0] + Values[1] + Values[2] + Values[3];
#endif
}
#pragma omp end declare target

int main(int Count, char **) {
  targetIsGpu();
  const float Values[] = {1, 4, 9, 2};
  const char High = static_cast<char>(199 + Count);
  int Root = 0, Wide = 0;
#pragma omp target teams num_teams(1) map(from : Root, Wide)
#pragma omp parallel num_threads(1)
  {
    Root = static_cast<int>(std::sqrt(sumOfFour(Values)));
    Wide = static_cast<int>(+High);
  }
  EXPECT_EQ(Root, 4, "the root of the sum");
  EXPECT_EQ(Wide, +High, "a character above 127");
}
