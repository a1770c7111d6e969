// A pointer is attached only when a construct creates it or its pointee, unless
// LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS asks for every time. Before clang 22, a binary asks for
// that itself.
// UNSUPPORTED: eager
// RUN: %compile -O1 %s -o %t
// RUN: %run %t | FileCheck %s -DSEEN=%if clang-19 || clang-20 || clang-21 %{2%} %else %{1%}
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
