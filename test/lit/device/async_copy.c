// An asynchronous copy has arrived after the wait that covers it, whatever its size, alignment and
// pattern, and wherever it was started and marked.
// UNSUPPORTED: eager
// RUN: %compile -O0 %s -o %t && %run %t
// RUN: %compile -O1 %s -o %t && %run %t
// RUN: %compile -O2 %s -o %t && %run %t
// RUN: %compile -O3 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <ferry/async_copy.h>

enum { Threads = 96, Widest = 48, Groups = 10, Room = Threads * Widest + 16 };

#pragma omp begin declare target
_Alignas(16) char Source[Room];
_Alignas(16) char Elsewhere[Room];
#if defined(__NVPTX__) || defined(__AMDGCN__)
[[clang::loader_uninitialized]] _Alignas(16) __attribute__((address_space(3))) char Shared[Room];
#else
_Alignas(16) char Shared[Room];
#endif

static int differs(const char *Copy, const char *Original, int Bytes) {
  int Wrong = 0;
  for (int Index = 0; Index < Bytes; ++Index)
    Wrong |= Copy[Index] != Original[Index];
  return Wrong;
}

enum Pattern { Adjoining, Reversed, EveryThird, Uneven, ToGlobal, FromStack, Patterns };

/// The source is reversed, so that a lane that fetches another's words must use that one's address.
static int copiesWrongly(enum Pattern How, int Bytes, int Offset) {
  const int Self = omp_get_thread_num(), Other = Threads - 1 - Self;
  char *To = (How == ToGlobal ? Elsewhere : (char *)Shared) + Offset +
             Bytes * (How == Reversed ? Other : Self);
  const char *From = Source + Other * Bytes;
  _Alignas(16) char Local[Widest];
  if (How == FromStack)
    From = __builtin_memcpy(Local, From, Bytes);
  const int Copied = How == EveryThird && Self % 3 ? 0
                     : How == Uneven               ? Bytes / (1 + Self % 2)
                                                   : Bytes;
  __builtin_memset(To, -1, Bytes);
  if (Copied || Self % 2)
    ferry_async_copy(To, From, Copied);
  ferry_async_mark();
  ferry_async_wait(0);
  return differs(To, From, Copied) || (Copied < Bytes && To[Copied] != -1);
}

static char *slot(int Group) {
  return (char *)Shared + 4 * (Group * Threads + omp_get_thread_num());
}
static int hasNotArrived(int Group) {
  return differs(slot(Group), Source + (slot(Group) - slot(0)), 4);
}

static inline __attribute__((always_inline)) void start(int Group) {
  ferry_async_copy(slot(Group), Source + (slot(Group) - slot(0)), 4);
}
__attribute__((noinline)) static void startUnmarked(int Group) { start(Group); }
__attribute__((noinline)) static void startMarked(int Group) {
  start(Group);
  ferry_async_mark();
}
__attribute__((noinline)) static void startUpTo(int Group) {
  if (Group)
    startUpTo(Group - 1);
  start(Group);
  ferry_async_mark();
}
__attribute__((noinline)) static void waitElsewhere(int Newest) { ferry_async_wait(Newest); }

enum Way { Inline, InCallee, MarkedByCaller, Recursive, Indirect, Ways };

static int waitsWrongly(enum Way How) {
  void (*volatile Start)(int) = startMarked, (*volatile Wait)(int) = waitElsewhere;
  for (int Group = 0; Group < Groups; ++Group)
    __builtin_memset(slot(Group), -1, 4);
  if (How == Recursive)
    startUpTo(Groups - 1);
  for (int Group = 0; Group < Groups && How != Recursive; ++Group)
    if (How == InCallee || How == Indirect) {
      How == InCallee ? startMarked(Group) : Start(Group);
    } else {
      How == Inline ? start(Group) : startUnmarked(Group);
      ferry_async_mark();
    }
  ferry_async_mark(); // An empty group counts.
  int Wrong = 0;
  for (int Group = 0; Group < Groups; ++Group) {
    How == Indirect ? Wait(Groups - Group) : ferry_async_wait(Groups - Group);
    Wrong |= hasNotArrived(Group);
  }
  return Wrong;
}
#pragma omp end declare target

int main(void) {
  for (int Index = 0; Index < Room; ++Index)
    Source[Index] = (char)((Index * 7 + Index / 89) % 89);
#pragma omp target update to(Source)
  const int Sizes[] = {1, 4, 6, 8, 12, 16, 48}, Offsets[] = {0, 4, 1};
  int BadCopies[Patterns] = {0}, BadWaits[Ways] = {0};
#pragma omp target parallel num_threads(Threads) thread_limit(Threads) map(BadCopies, BadWaits)
  {
    for (int Case = 0; Case < Patterns * COUNT_OF(Sizes) * COUNT_OF(Offsets); ++Case) {
      const int How = Case % Patterns, Shape = Case / Patterns;
      if (copiesWrongly(How, Sizes[Shape / COUNT_OF(Offsets)], Offsets[Shape % COUNT_OF(Offsets)]))
        __atomic_fetch_or(&BadCopies[How], 1 << Shape, __ATOMIC_RELAXED);
#pragma omp barrier
    }
    for (int How = 0; How < Ways; ++How)
      if (waitsWrongly(How))
        __atomic_fetch_add(&BadWaits[How], 1, __ATOMIC_RELAXED);
  }
  for (int How = 0; How < Patterns; ++How)
    EXPECT_EQ(BadCopies[How], 0, "a bit for each shape of pattern %d", How);
  for (int How = 0; How < Ways; ++How)
    EXPECT_EQ(BadWaits[How], 0, "threads that were early in way %d", How);
  targetIsGpu();
}
