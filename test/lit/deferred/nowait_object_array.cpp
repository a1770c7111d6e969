// A deferred region has its own copy of a firstprivate array of objects from the moment it is met.
// RUN: %compile-cxx -O2 -Wno-openmp-mapping %s -o %t && %run %t
#include "../Inputs/expect.h"

struct Counted {
  int Value = 1;
  Counted() = default;
  Counted(const Counted &Other) : Value(Other.Value + 0) {}
};

int main() {
  Counted Many[2][3];
  int Gate = 0, Seen = 0;
  auto Opened = omp_event_handle_t(0);
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : Gate) detach(Opened)
    {
    }
#pragma omp target nowait depend(in : Gate) firstprivate(Many) map(from : Seen)
    Seen = Many[0][0].Value + Many[1][2].Value;
    Many[0][0].Value = Many[1][2].Value = 50;
    omp_fulfill_event(Opened);
#pragma omp taskwait
  }
  EXPECT_EQ(Seen + Gate, 2, "the values from before the change");
}
