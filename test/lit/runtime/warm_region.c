// A warm region whose data is present allocates nothing and locks no mutex in Ferry, on any
// number of items. The few spin locks that it takes belong to one shard or one mapping.
// The checker allocates, and turns the pools off. A sanitizer has its own malloc.
// UNSUPPORTED: check, sanitized
// RUN: %compile -O2 -rdynamic %s -o %t && %run %t
#define _GNU_SOURCE
#include "../Inputs/expect.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

static uintptr_t FerryBegin, FerryEnd;
static atomic_long Allocations, Locks;

static int findFerry(struct dl_phdr_info *Object, size_t Size, void *Unused) {
  (void)Size, (void)Unused;
  if (!strstr(Object->dlpi_name, "libomptarget"))
    return 0;
  FerryBegin = Object->dlpi_addr;
  for (int Index = 0; Index < Object->dlpi_phnum; ++Index)
    if (Object->dlpi_phdr[Index].p_flags & PF_X)
      FerryEnd = FerryBegin + Object->dlpi_phdr[Index].p_vaddr + Object->dlpi_phdr[Index].p_memsz;
  return 1;
}

static int isFerry(void *Caller) { return (uintptr_t)Caller - FerryBegin < FerryEnd - FerryBegin; }

void *__libc_malloc(size_t);
void *malloc(size_t Bytes) {
  Allocations += isFerry(__builtin_return_address(0));
  return __libc_malloc(Bytes);
}

int pthread_mutex_lock(pthread_mutex_t *Mutex) {
  static int (*_Atomic Real)(pthread_mutex_t *);
  if (!Real)
    Real = dlsym(RTLD_NEXT, "pthread_mutex_lock");
  Locks += isFerry(__builtin_return_address(0));
  return Real(Mutex);
}

static long Rows[24][8];
#define SIX_ROWS(P, At)                                                                            \
  *P##0 = Rows[At], *P##1 = Rows[(At) + 1], *P##2 = Rows[(At) + 2], *P##3 = Rows[(At) + 3],        \
  *P##4 = Rows[(At) + 4], *P##5 = Rows[(At) + 5]
#define SIX_SUM(P) (*P##0 + *P##1 + *P##2 + *P##3 + *P##4 + *P##5)

static void regions(void) {
  long SIX_ROWS(A, 0), SIX_ROWS(B, 6), SIX_ROWS(C, 12), SIX_ROWS(D, 18);
#pragma omp target
  {
  }
#pragma omp target map(tofrom : A0[0 : 8])
  ++A0[1];
#pragma omp target
  A0[2] = SIX_SUM(A) + SIX_SUM(B) + SIX_SUM(C) + SIX_SUM(D);
#pragma omp target teams distribute parallel for num_teams(1) reduction(+ : B0[0 : 1])             \
    map(B0[0 : 1])
  for (int Index = 0; Index < 4; ++Index)
    B0[0] += Index;
}

int main(void) {
  dl_iterate_phdr(findFerry, NULL);
  targetIsGpu();
  for (int Row = 0; Row < COUNT_OF(Rows); ++Row) {
    long *Data = Rows[Row];
#pragma omp target enter data map(to : Data[0 : 8])
  }
  regions();
  EXPECT(Allocations > 0 && Locks > 0, "the counters see the cold path");

  Allocations = Locks = 0;
  for (int Time = 0; Time < 20; ++Time)
    regions();
  EXPECT_EQ(Allocations, 0, "warm regions");
  EXPECT_EQ(Locks, 0, "warm regions");
#pragma omp target update from(Rows[0][1 : 1])
  EXPECT_EQ(Rows[0][1], 21, "the regions ran");
}
