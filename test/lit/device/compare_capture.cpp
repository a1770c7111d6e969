// Every form of `atomic compare capture` captures what the same code does without the directive.
// RUN: %compile-cxx -fopenmp-version=52 -O0 %s -o %t && %run %t
// RUN: %compile-cxx -fopenmp-version=52 -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <initializer_list>

#define CHECK_FORM(...)                                                                            \
  for (T E : {T(4), T(5), T(6)}) {                                                                 \
    T X = 5, D = 9;                                                                                \
    Captured V = 77;                                                                               \
    int R = 77;                                                                                    \
    __VA_ARGS__;                                                                                   \
    const T WantedX = X;                                                                           \
    const Captured WantedV = V;                                                                    \
    const int WantedR = R;                                                                         \
    X = 5, V = 77, R = 77;                                                                         \
    _Pragma("omp atomic compare capture") __VA_ARGS__;                                             \
    if (X != WantedX || V != WantedV || R != WantedR || D != 9)                                    \
      return __LINE__;                                                                             \
  }

#pragma omp begin declare target
/// The line of the first form that is wrong, or zero.
template <typename T, typename Captured> int firstWrongForm() {
  // clang-format off
  CHECK_FORM({ if (X < E) { X = E; } V = X; })
  CHECK_FORM({ if (X > E) { X = E; } V = X; })
  CHECK_FORM({ if (E < X) { X = E; } V = X; })
  CHECK_FORM({ if (E > X) { X = E; } V = X; })
  CHECK_FORM({ V = X; if (X < E) { X = E; } })
  CHECK_FORM({ X = X < E ? E : X; V = X; })
  CHECK_FORM({ X = E < X ? E : X; V = X; })
  CHECK_FORM({ V = X; X = X > E ? E : X; })
  CHECK_FORM({ if (X == E) { X = D; } V = X; })
  CHECK_FORM({ X = X == E ? D : X; V = X; })
  CHECK_FORM({ V = X; if (X == E) { X = D; } })
  CHECK_FORM({ if (X == E) { X = D; } else { V = X; } })
  CHECK_FORM({ R = X == E; if (R) { X = D; } })
  CHECK_FORM({ R = X == E; if (R) { X = D; } else { V = X; } })
  // clang-format on
  return 0;
}
#pragma omp end declare target

template <typename T, typename Captured> void check(const char *Types) {
  int Line = firstWrongForm<T, Captured>();
  EXPECT_EQ(Line, 0, "%s on the host", Types);
#pragma omp target map(from : Line)
  Line = firstWrongForm<T, Captured>();
  EXPECT_EQ(Line, 0, "%s", Types);
}

int main() {
  check<int, int>("int");
  check<unsigned long, short>("unsigned long into short");
  check<double, double>("double");
  check<float, long>("float into long");

  int Tickets = 0, Sum = 0;
#pragma omp target teams distribute parallel for num_teams(2) map(Tickets) reduction(+ : Sum)
  for (int Index = 0; Index < 40; ++Index)
    for (int Seen = 0, Won = 0; !Won; Sum += Won * (Seen + 1)) {
#pragma omp atomic compare capture
      {
        Won = Tickets == Seen;
        if (Won) {
          Tickets = Seen + 1;
        } else {
          Seen = Tickets;
        }
      }
    }
  EXPECT(Tickets == 40 && Sum == 820, "threads that contend");
}
