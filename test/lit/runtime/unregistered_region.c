// A region of a library that was linked without its device code is an error, also under nowait.
// RUN: %compile -DLIBRARY -fPIC -c %s -o %t.o && %clang -shared %t.o -o %t.so
// RUN: %compile %s %t.so -o %t
// RUN: not --crash %run %t 2>&1 | FileCheck %s
// CHECK: error: target region on device 0 {{.*}}no device code is registered{{.*}}link it with ferry-cc
void inLibrary(void);

#ifdef LIBRARY
void inLibrary(void) {
#pragma omp target nowait
  {
  }
#pragma omp taskwait
}
#else
#include "../Inputs/expect.h"

int main(void) {
  targetIsGpu();
  inLibrary();
}
#endif
