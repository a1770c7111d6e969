// The simulator reads each kernel when it is first launched. Kernels still share their functions.
// RUN: %compile -O0 %s -o %t && %run %t | FileCheck %s
// RUN: %compile -O2 %s -o %t && %run %t | FileCheck %s
#include <stdarg.h>
#include <stdio.h>

#pragma omp begin declare target
static int (*volatile Chosen)(int);

[[gnu::noinline]] static int twice(int Value) { return 2 * Value; }

[[gnu::noinline]] static void printList(const char *Format, va_list From) {
  va_list Copy;
  va_copy(Copy, From);
  vprintf(Format, Copy);
  va_end(Copy);
}

[[gnu::noinline]] static void print(const char *Format, ...) {
  va_list Rest;
  va_start(Rest, Format);
  printList(Format, Rest);
  va_end(Rest);
}
#pragma omp end declare target

static void callChosen(int Value) {
#pragma omp target
  printf("%d\n", Chosen ? Chosen(Value) : twice(-Value));
}

int main(void) {
  // CHECK: -2
  callChosen(1);
#pragma omp target
  Chosen = twice;
  // CHECK-NEXT: 6
  callChosen(3);
  // CHECK-NEXT: 7 0.5
#pragma omp target
  print("%d %.1f\n", 7, 0.5);
}
