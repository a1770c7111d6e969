// While one library's code is being compiled, threads that need it wait for that one compilation,
// and others go on launching, and compile other code. The linker here waits until it is let go.
// REQUIRES: lazy, amd
// RUN: %compile -O2 --jit -DLIBRARY=1 -shared -fPIC %s -o %t.1.so
// RUN: %compile -O2 --jit -DLIBRARY=2 -shared -fPIC %s -o %t.2.so
// RUN: %compile -O2 %s -o %t
// RUN: rm -rf %t.dir && mkdir %t.dir && cd %t.dir && mkfifo entered released
// RUN: cp %S/Inputs/gated_linker.sh . && ln -s %llvm-lib/../bin/ld.lld ld.lld
// RUN: env FERRY_CACHE_DIR=cache FERRY_LLD=gated_linker.sh FERRY_DEFERRED_STREAMS=1 FERRY_LOG=on \
// RUN:   %run %t %t.1.so %t.2.so 2> log
// RUN: grep -c ' IR: ' log | grep -x 2
#ifdef LIBRARY
int identify(void) {
  int Number = 0;
#pragma omp target map(from : Number) nowait
  Number = LIBRARY;
#pragma omp taskwait
  return Number;
}
#else
#include "../Inputs/expect.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

static void *call(void *Function) { return (void *)(long)((int (*)(void))Function)(); }

static void *find(const char *Library) { return dlsym(dlopen(Library, RTLD_NOW), "identify"); }

int main(int Count, char **Words) {
  EXPECT_EQ(Count, 3, "two libraries");
  void *Slow = find(Words[1]), *Other = find(Words[2]);
  EXPECT(Slow && Other, "the libraries open");
  pthread_t Waiters[3];
  for (int Index = 0; Index < COUNT_OF(Waiters); ++Index)
    pthread_create(&Waiters[Index], NULL, call, Slow);
  close(open("entered", O_RDONLY));

  int Launches = 0;
  for (int Round = 0; Round < 10; ++Round) {
#pragma omp target map(Launches) nowait
    ++Launches;
#pragma omp taskwait
  }
  EXPECT_EQ(Launches, 10, "launches during a compilation");

  EXPECT_EQ(call(Other), 2, "a compilation during a compilation");

  close(open("released", O_WRONLY));
  for (int Index = 0; Index < COUNT_OF(Waiters); ++Index) {
    void *Result = NULL;
    pthread_join(Waiters[Index], &Result);
    EXPECT_EQ(Result, 1, "waiter %d", Index);
  }
}
#endif
