// What Ferry does not provide ends the program by name, and a bad setting says what is allowed.
// UNSUPPORTED: eager
// RUN: %compile-cxx %s -o %t
// RUN: env FERRY_POOL_SIZE=lots not --crash %run %t 2>&1 | FileCheck %s --check-prefix=SETTING
// SETTING: error: FERRY_POOL_SIZE='lots': expected a size such as
// RUN: env FERRY_POOL_SIZE=' 64 MiB' FERRY_LOG=Off FERRY_DEFERRED_STREAMS= %run %t
#include <omp.h>

#pragma omp begin declare target
int Seven = 7;
#pragma omp end declare target

int main() {
  int Seen = 0;
#pragma omp target map(from : Seen)
  Seen = Seven;
  return Seen != 7;
}
