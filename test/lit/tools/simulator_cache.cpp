// The simulator compiles only the kernels that are launched, and the next run finds them in the
// cache.
// REQUIRES: lazy, !check, !sanitized
// RUN: %compile-cxx -O1 %s -o %t && rm -rf %t.cache
// DEFINE: %{run} = env FERRY_CACHE_DIR=%t.cache FERRY_SIM_RECORD=%t.record %t
// DEFINE: %{compiled} = grep -c '"event":"compile"' %t.record
// RUN: %{run} 2 && %{compiled} | grep -x 2
// RUN: %{run} 40 && %{run} 40 && not %{compiled} | grep -x 0
// A damaged entry only costs time.
// RUN: find %t.cache -type f -size +8k -exec truncate -s 5000 {} +
// RUN: %{run} 40 && %{compiled} | grep -x 40
#include <cstdlib>
#include <utility>

namespace {

template <int Number> void add(int &Sum) {
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < 4; ++I)
    Sum += Number;
}

template <int... Numbers> int sumBelow(long Limit, std::integer_sequence<int, Numbers...>) {
  int Sum = 0;
  ((Numbers < Limit ? add<Numbers>(Sum) : void()), ...);
  return Sum;
}

} // namespace

int main(int, char **Words) {
  const long Limit = std::strtol(Words[1], nullptr, 10);
  return sumBelow(Limit, std::make_integer_sequence<int, 40>()) != 2 * Limit * (Limit - 1);
}
