// What fits the device's memory as data fits it under Ferry, and idle memory makes way.
// REQUIRES: simulated
// UNSUPPORTED: check, sanitized, eager
// RUN: %compile -O1 %s -o %t
// RUN: env FERRY_SIM_MEMORY=24M LIBOMPTARGET_HEAP_SIZE=1M %run %t
#include "../Inputs/expect.h"

enum { MiB = 1 << 20, Fits = 20 * MiB };
static char Data[Fits], Scratch[7900];

static void tiles(int Bytes) {
  for (int At = 0; At + Bytes <= Fits; At += Bytes) {
#pragma omp target enter data map(alloc : Data[At : Bytes])
  }
  for (int At = 0; At + Bytes <= Fits; At += Bytes) {
#pragma omp target exit data map(delete : Data[At : Bytes])
  }
}

static void smallItemsOutliveTheirCompany(void) {
  for (int At = 0; At < 4000 * 32; At += 32) {
#pragma omp target enter data map(to : Data[At : 32], Scratch)
#pragma omp target exit data map(delete : Scratch)
  }
  for (int At = 0; At < 4000 * 32; At += 32) {
#pragma omp target exit data map(delete : Data[At : 32])
  }
}

static void launchStatesMakeWay(void) {
  int Sum = 0;
#pragma omp parallel num_threads(8) reduction(+ : Sum)
#pragma omp target teams num_teams(1) reduction(+ : Sum)
  ++Sum;
  void *Whole = omp_target_alloc(Fits, 0);
  EXPECT(Whole && Sum > 0, "memory that other threads' launches had");
  omp_target_free(Whole, 0);
}

int main(void) {
  tiles(16900);
  tiles(2100);
  smallItemsOutliveTheirCompany();
  launchStatesMakeWay();
}
