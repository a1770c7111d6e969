#include <ferry/async_copy.h>
#include <omp.h>
#include <stdio.h>

// Plain clang refuses to update such a variable.
static int Step;
#pragma omp declare target(Step)

int main(void) {
  Step = 1;
#ifndef __clang_analyzer__
#pragma omp target update to(Step)
#endif
  int OnHost = 1, Sum = 0;
#pragma omp target teams distribute parallel for num_teams(1) map(from : OnHost) reduction(+ : Sum)
  for (int I = 0; I < 10; ++I) {
    Sum += I * Step;
    if (I == 0)
      OnHost = omp_is_initial_device();
  }
  printf("sum %d\n", Sum);
  return OnHost || Sum != 45;
}
