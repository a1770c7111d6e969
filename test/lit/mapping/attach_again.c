// A pointer is attached only when a construct creates it or its pointee, unless
// LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS asks for every time.
// UNSUPPORTED: eager
// RUN: %compile -O1 %s -o %t && %run %t | FileCheck %s -DSEEN=1
// RUN: env LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS=true %run %t | FileCheck %s -DSEEN=2
// CHECK: the device reads [[SEEN]]
#include <stdio.h>

int main(void) {
  int First = 1, Second = 2, Seen = 0;
  struct {
    int *At;
  } Holder = {&First};
#pragma omp target enter data map(to : Holder, Holder.At[0 : 1], Second)
  Holder.At = &Second;
#pragma omp target enter data map(to : Holder.At[0 : 1])
#pragma omp target map(Seen)
  Seen = *Holder.At;
  printf("the device reads %d\n", Seen);
}
