// A deferred region gets its firstprivate variables as they were when the thread met it.
// REQUIRES: threads
// UNSUPPORTED: eager
// RUN: %compile-cxx -O2 -Wno-openmp-mapping %s -o %t && %run %t
// RUN: %if host %{ %compile-cxx -O0 -Wno-openmp-mapping %s -o %t && %run %t %}
#include "../Inputs/expect.h"

#include <cstring>

struct Copied {
  explicit Copied(int Value) : Value(Value) {}
  Copied(const Copied &Other) : Value(Other.Value) {} // NOLINT(modernize-use-equals-default)
  int Value;
};

static long Result[1], Mapped[1] = {100000};

template <typename T> static void scribble(T &Variable) {
  std::memset(escape(static_cast<void *>(&Variable)), 0x7f, sizeof Variable);
}

template <typename Function> static void defer(Function Call, int (&ByReference)[40], int &Gate) {
  Copied Object(20);
  __extension__ _Complex double Number = 300;
  int *Pointers[2] = {ByReference, nullptr};
#pragma omp target nowait firstprivate(ByReference, Object, Pointers) map(tofrom : Result, Mapped) \
    depend(in : Gate)
  Result[0] = Call(ByReference[39] + Object.Value + static_cast<int>(__real__ Number)) +
              (Pointers[1] != nullptr) + 0 * Mapped[0];
  scribble(Call);
  scribble(ByReference);
  scribble(Object);
  scribble(Number);
  scribble(Pointers);
}

int main() {
  targetIsGpu();
  int Array[40] = {}, Gate = 0, Thousands = 4000;
  Array[39] = 1;
  long *Far = Mapped;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    // The region cannot start until its variables have been overwritten.
    omp_event_handle_t Open;
#pragma omp task detach(Open) depend(out : Gate)
    {
    }
    defer([Thousands, Far](int Sum) { return Sum + Thousands + *Far; }, Array, Gate);
    omp_fulfill_event(Open);
#pragma omp taskwait
  }
  EXPECT_EQ(Result[0], 104321, "the sum of the captures");
}
