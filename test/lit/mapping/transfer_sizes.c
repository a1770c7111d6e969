// Every byte arrives, and no other, on both sides of each size at which the route changes.
// RUN: %compile -O2 %s -o %t && %run %t
// RUN: env FERRY_POOL_SIZE=0 %run %t
#include "../Inputs/expect.h"

static void roundTrip(unsigned char *Data, size_t Bytes, int Deferred) {
  for (size_t Index = 0; Index < Bytes + 2; ++Index)
    Data[Index] = Index % 251;
  if (Deferred) {
#pragma omp target teams distribute parallel for num_teams(1) map(tofrom : Data[1 : Bytes]) nowait
    for (size_t Index = 1; Index <= Bytes; ++Index)
      Data[Index] ^= 0x5a;
#pragma omp taskwait
  } else {
#pragma omp target teams distribute parallel for num_teams(1) map(tofrom : Data[1 : Bytes])
    for (size_t Index = 1; Index <= Bytes; ++Index)
      Data[Index] ^= 0x5a;
  }
  for (size_t Index = 0; Index < Bytes + 2; ++Index)
    EXPECT_EQ(Data[Index], Index % 251 ^ (Index >= 1 && Index <= Bytes ? 0x5a : 0),
              "byte %zu of %zu", Index, Bytes);
}

int main(void) {
  targetIsGpu();
  static const size_t Sizes[] = {2, 64, 32 << 10, 128 << 10, 600 << 10};
  unsigned char *Data = malloc(1 << 20);
  for (int Each = 0; Each < COUNT_OF(Sizes); ++Each)
    for (size_t Bytes = Sizes[Each] - 1; Bytes <= Sizes[Each] + 1; ++Bytes)
      roundTrip(Data, Bytes, Bytes % 2);
  free(Data);
}
