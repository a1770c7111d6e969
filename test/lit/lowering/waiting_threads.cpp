// A thread can wait for another of its team. On AMD GPUs each then gets a wavefront, but not where
// a loop only retries an update or may end early.
// RUN: %compile-cxx -O0 %s -o %t && %run %t
// RUN: %compile-cxx -O2 --general-runtime %s -o %t && %run %t
// RUN: %compile-cxx -O2 -Rpass-missed=ferry %s -o %t 2> %t.remarks && %run %t
// RUN: grep -c 'each thread takes a whole wavefront' < %t.remarks > %t.count || true
// RUN: grep -x %if amd %{5%} %else %{0%} %t.count
#include "../Inputs/expect.h"

#include <atomic>

enum { Threads = 6 };

static void passToken() {
  int Turn = 0, Order = 0, Size = 0;
#pragma omp target parallel num_threads(Threads) map(Turn, Order, Size)
  {
    const int Mine = omp_get_num_threads() - 1 - omp_get_thread_num();
    for (int Seen = -1; Seen != Mine;) {
#pragma omp atomic read acquire
      Seen = Turn;
    }
    Order = Order * 10 + omp_get_thread_num();
    Size = omp_get_num_threads();
#pragma omp atomic write release
    Turn = Mine + 1;
  }
  EXPECT_EQ(Size, Threads, "the threads");
  EXPECT_EQ(Order, 543210, "their order");
}

static bool isSet(const std::atomic<int> &Flag) {
  return Flag.load(std::memory_order_acquire) != 0;
}

static void waitInTeams() {
  long Sum = 0, Expected = 0;
#pragma omp target teams num_teams(3) reduction(+ : Sum) map(Expected)
  {
    std::atomic<int> Flag = 0;
    int Value = 0;
#pragma omp parallel reduction(+ : Sum)
    {
      if (omp_get_thread_num() == 1) {
        Value = 7;
        __atomic_fetch_add(&Expected, 7L * omp_get_num_threads(), __ATOMIC_RELAXED);
        Flag.store(1, std::memory_order_release);
      }
      while (!isSet(Flag)) {
      }
      Sum += Value;
    }
  }
  EXPECT(Sum == Expected && Sum > 0, "the sum is %ld, not %ld", Sum, Expected);
}

static void takeLocks() {
  int Word = 0, Count = 0;
#pragma omp target teams distribute parallel for num_teams(2) map(Word, Count)
  for (int I = 0; I < 50; ++I) {
    for (int Free = 0;
         !__atomic_compare_exchange_n(&Word, &Free, 1, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);)
      Free = 0;
#pragma omp flush
    ++Count;
#pragma omp flush
    __atomic_store_n(&Word, 0, __ATOMIC_RELAXED);
  }
  EXPECT_EQ(Count, 50, "under a lock of the program's");

#pragma omp target map(Count)
  {
    omp_lock_t Lock;
    omp_init_lock(&Lock);
#pragma omp parallel num_threads(Threads)
    {
      while (!omp_test_lock(&Lock)) {
      }
      ++Count;
      omp_unset_lock(&Lock);
    }
  }
  EXPECT_EQ(Count, 50 + Threads, "under omp_test_lock");
}

static void waitOnVolatile() {
  int Flag = 0, Woken = 0;
#pragma omp target parallel num_threads(2) map(Flag, Woken)
  if (omp_get_thread_num() == 1) {
    *static_cast<volatile int *>(&Flag) = 1;
  } else {
    while (*static_cast<volatile int *>(&Flag) == 0) {
    }
    Woken = 1;
  }
  EXPECT_EQ(Woken, 1, "the waiter");
}

static void neverWait() {
  int Most = 0, Next = 0, Found = 0, Size = 0;
  double Product = 1;
#pragma omp target parallel num_threads(100) map(Most, Next, Found, Size, Product)
  {
    const int Id = omp_get_thread_num();
    for (int Seen = __atomic_load_n(&Most, __ATOMIC_RELAXED);
         Seen < Id && !__atomic_compare_exchange_n(&Most, &Seen, Id, false, __ATOMIC_RELAXED,
                                                   __ATOMIC_RELAXED);) {
    }
#pragma omp atomic
    Product *= -1;
    while (__atomic_fetch_add(&Next, 1, __ATOMIC_RELAXED) < 300) {
    }
    for (int I = 0; I < Id && !__atomic_load_n(&Found, __ATOMIC_RELAXED); ++I) {
    }
#pragma omp single
    Size = omp_get_num_threads();
  }
  EXPECT(Size == 100 && Most == 99 && Product == 1, "%d threads", Size);
}

int main() {
  passToken();
  waitInTeams();
  takeLocks();
  waitOnVolatile();
  neverWait();
}
