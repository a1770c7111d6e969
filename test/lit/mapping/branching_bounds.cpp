// A section's bounds may be any expressions, also in `target data` and in a mapper.
// UNSUPPORTED: plain-clang
// RUN: %compile-cxx -O0 -g %s -o %t && %run %t
// RUN: %compile-cxx -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <algorithm>
#include <vector>

namespace {

struct Optional {
  int Count, *Values;
};
#pragma omp declare mapper(Optional O) map(O, O.Values[0 : O.Values ? O.Count : 0])

int Calls = 0;
[[gnu::noinline]] int mayThrow(int Value) {
  if (++Calls, Value < 0)
    throw Value;
  return Value;
}

bool isPresent(const void *Host) { return omp_target_is_present(Host, omp_get_default_device()); }

} // namespace

int main(int Count, char **) {
  std::vector<int> Storage(10);
  int *Data = Storage.data();
#pragma omp target data map(Data[Count > 0 && mayThrow(1) : std::min(mayThrow(4), 20)])
  EXPECT(!isPresent(Data) && isPresent(Data + 4) && !isPresent(Data + 5), "target data");

  Calls = 0;
#pragma omp target data map(Data[0 : mayThrow(2)]) if (mayThrow(Count) > 1)
  EXPECT(!isPresent(Data) && Calls == 1, "the bounds of a construct that maps nothing");

  Optional Both[2] = {{5, nullptr}, {3, Data}};
#pragma omp target map(Both[0 : 2])
  Both[1].Values[2] = Both[0].Values ? 1 : 2;
  EXPECT_EQ(Data[2], 2, "a mapper");
}
