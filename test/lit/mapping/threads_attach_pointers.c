// Threads that map one struct and what it points at, all at once, find the pointer attached.
// REQUIRES: threads
// RUN: %compile -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <stdint.h>

enum { Threads = 4, Rounds = 150, Length = 64 };
static long Payload[Length] = {[Length - 1] = 42};
static struct Span {
  long Count, *Items;
} View = {Length, Payload};

#pragma omp declare mapper(deep : struct Span Each) map(Each, Each.Items[0 : Length])

int main(void) {
  targetIsGpu();
  uintptr_t OnHost = (uintptr_t)Payload;
#pragma omp parallel num_threads(Threads)
  for (int Round = 0; Round < Rounds; ++Round) {
    long Last = 0;
#pragma omp target map(tofrom : View) map(to : View.Items[0 : Length]) map(from : Last)
    Last = (uintptr_t)View.Items == OnHost ? -1 : View.Items[View.Count - 1];
    EXPECT_EQ(Last, 42, "round %d", Round);
  }

  // Under always, a mapper attaches anew in every region, so the threads' writes meet.
#pragma omp target data map(mapper(deep), to : View)
#pragma omp parallel num_threads(Threads)
  for (int Round = 0; Round < Rounds; ++Round) {
    long Last = 0;
#pragma omp target map(always, mapper(deep), alloc : View) map(from : Last)
    Last = View.Items[Length - 1];
    EXPECT_EQ(Last, 42, "round %d of attaching anew", Round);
  }
  EXPECT(View.Items == Payload, "the host's pointer stays");
}
