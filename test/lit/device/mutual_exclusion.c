// Critical sections and locks exclude the threads of all teams, and flush publishes data.
// UNSUPPORTED: eager
// RUN: %compile -O0 %s -o %t && %run %t
// RUN: %compile -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

enum { Count = 210 };

static void exclusion(void) {
  int Unnamed = 0, Hinted = 0;
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(70) map(Unnamed, Hinted)
  for (int I = 0; I < Count; ++I) {
#pragma omp critical
    {
      // The flush gives other threads the chance to intrude.
      const int Seen = Unnamed;
#pragma omp flush
      Unnamed = Seen + 1;
    }
    if (I % 3 == 0) {
#pragma omp critical(Named) hint(omp_sync_hint_contended)
      ++Hinted;
    }
  }
  EXPECT_EQ(Unnamed, Count, "critical");
  EXPECT_EQ(Hinted, Count / 3, "critical, from some lanes");
}

static void locks(void) {
  int Total = 0, TookHeld = -1, TookFree = -1;
#pragma omp target map(Total, TookHeld, TookFree)
  {
    omp_lock_t Lock;
    omp_init_lock(&Lock);
#pragma omp parallel for num_threads(70)
    for (int I = 0; I < Count; ++I) {
      omp_set_lock(&Lock);
      const int Seen = Total;
#pragma omp flush
      Total = Seen + 1;
      omp_unset_lock(&Lock);
    }
    TookFree = omp_test_lock(&Lock) != 0;
    TookHeld = omp_test_lock(&Lock) != 0;
    omp_unset_lock(&Lock);
    omp_destroy_lock(&Lock);
  }
  EXPECT_EQ(Total, Count, "omp_set_lock");
  EXPECT(TookFree && !TookHeld, "omp_test_lock");
}

static void handOver(void) {
  int Ready = 0, Message = 0, Received = 0;
  // The two threads are in different warps: lanes of one AMD wavefront cannot wait for each other.
#pragma omp target parallel num_threads(128) map(Ready, Message, Received)
  {
    if (omp_get_thread_num() == omp_get_num_threads() - 1) {
      Message = 42;
#pragma omp atomic write release
      Ready = 1;
    }
    if (omp_get_thread_num() == 0) {
      for (int Seen = 0; !Seen;) {
#pragma omp atomic read acquire
        Seen = Ready;
      }
      Received = Message;
    }
  }
  EXPECT_EQ(Received, 42, "release and acquire");
}

int main(void) {
  targetIsGpu();
  exclusion();
  locks();
  handOver();
}
