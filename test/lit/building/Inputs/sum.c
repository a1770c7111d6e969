// Succeeds only if its region runs on a device. It has a buffer, for the stack protector.
#include <omp.h>

int main(int Count, char **Arguments) {
  (void)Arguments;
  int Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < 100; ++I) {
    volatile char Buffer[64];
    Buffer[Count] = (char)I;
    Sum += omp_is_initial_device() ? 0 : Buffer[Count];
  }
  return Sum != 4950;
}
