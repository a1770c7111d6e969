// What Ferry does not provide ends the program by name, and a bad setting says what is allowed.
// UNSUPPORTED: eager
// RUN: %compile-cxx %s -o %t
// RUN: not --crash %run %t interop 2>&1 | FileCheck %s --check-prefix=INTEROP
// INTEROP: error: __tgt_interop_init belongs to OpenMP's interop, which Ferry does not provide
// RUN: env FERRY_POOL_SIZE=lots not --crash %run %t 2>&1 | FileCheck %s --check-prefix=SETTING
// SETTING: error: FERRY_POOL_SIZE='lots': expected a size such as
// RUN: env FERRY_POOL_SIZE=' 64 MiB' FERRY_LOG=Off FERRY_DEFERRED_STREAMS= %run %t
// RUN: %compile-cxx -O0 -DCONSTRUCTOR %s -o %t.constructor
// RUN: %if gpu %{ not --crash %run %t.constructor 2>&1 | FileCheck %s --check-prefix=CONSTRUCTOR %} %else %{ %run %t.constructor %}
// CONSTRUCTOR: error: {{.*}}device variable with a constructor or a destructor
#include <omp.h>

#pragma omp begin declare target
#ifdef CONSTRUCTOR
static int seven() { return 7; }
int Seven = seven();
#else
int Seven = 7;
#endif
#pragma omp end declare target

int main(int Count, char **) {
  int Seen = 0;
#pragma omp target map(from : Seen)
  Seen = Seven;
  if (Count > 1) {
    omp_interop_t Object = omp_interop_none;
#pragma omp interop init(targetsync : Object)
  }
  return Seen != 7;
}
