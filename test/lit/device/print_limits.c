// Ferry's own printf takes `*` and C99's lengths, reads no further than a precision, and says what
// it cannot print.
// REQUIRES: amd
// RUN: %compile -O2 -Wno-format %s -o %t && %run %t | cut -c 1-200 | FileCheck %s --match-full-lines
#include <stdio.h>
#include <string.h>

static char Huge[1200000];

int main(void) {
  const char Unterminated[4] = {'a', 'b', 'c', 'd'};
  const char *Nothing = NULL;
  memset(Huge, 'x', sizeof(Huge) - 1);
#pragma omp target map(to : Unterminated, Huge) is_device_ptr(Nothing)
  {
    int Count = 0;
    // CHECK: [ 7] [7 ] [ 2.50] [abc] [abcd] [(null)]
    printf("[%*d] [%*d] [%*.*f] [%.*s] [%.4s] [%s]\n", 2, 7, -2, 7, 5, 2, 2.5, 3, Unterminated,
           Unterminated, Nothing);
    // CHECK-NEXT: 4294967296 -4294967296 4294967297
    printf("%zu %td %jd\n", 1UL << 32, -(1L << 32), (1L << 32) + 1);
    // CHECK-NEXT: [a kernel cannot print %n] [a kernel cannot print %ls] %y 5
    printf("%n %ls %y %d\n", &Count, L"wide", 5);
    // CHECK-NEXT: {{x+}}
    // CHECK-NEXT: ferry: warning: this output is cut off; {{.*}} split the call
    printf("%s %d\n", Huge, 1);
    // CHECK-NEXT: the end %
    printf("the end %");
  }
}
