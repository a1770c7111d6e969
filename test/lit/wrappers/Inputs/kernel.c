// A kernel that calls into another file.
#include "scale.h"

#include <omp.h>

int sumScaled(int Count) {
  int Sum = 0, OnHost = 0;
#pragma omp target teams distribute parallel for num_teams(2) reduction(+ : Sum, OnHost)
  for (int I = 0; I < Count; ++I) {
    Sum += scaled(I);
    OnHost += omp_is_initial_device();
  }
  return OnHost ? -1 : Sum;
}
