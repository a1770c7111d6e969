// What a region's functions need is on the device with no `declare target`: constants, and
// constructors and destructors that are defined outside their class.
// UNSUPPORTED: eager, check
// RUN: %compile-cxx -O0 %s -o %t && %run %t
// RUN: %compile-cxx -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <algorithm>
#include <array>
#include <optional>
#include <tuple>

static const int Squares[] = {0, 1, 4, 9};
inline constexpr std::array<const char *, 2> Names = {"even", "odd"};
template <int Factor> struct Scaled {
  static constexpr int Table[] = {Factor, 2 * Factor};
};

/// The device must not get this one, since it leads to code that only the host has.
static FILE *(*const Openers[])(const char *, const char *) = {fopen, popen};

struct Base {
  Base(int &Log);
  virtual ~Base();
  int &Log;
};
Base::Base(int &Log) : Log(Log) { Log += 1; }
Base::~Base() { Log += 10; }

struct Derived : Base {
  template <typename Step> Derived(int &Log, Step Added);
};
template <typename Step> Derived::Derived(int &Log, Step Added) : Base(Log) { Log += Added; }

static int compute(int Index) {
  int Log = 0;
  {
    const Base One(Log);
    const Derived Other(Log, 100);
  }
  std::optional<int> Maybe = std::nullopt;
  std::tie(Maybe, std::ignore) = std::pair(Index, 0);
  return Log + Squares[Maybe.value_or(0)] + Names[Index % 2][0] + Scaled<7>::Table[Index % 2] +
         std::ranges::max(Index, 2);
}

int main(int Count, char **) {
  targetIsGpu();
  int Got = 0;
#pragma omp target map(from : Got)
  Got = compute(Count + 2) + Squares[Count];
  EXPECT_EQ(Got, 122 + 9 + 'o' + 14 + 3 + 1, "%s", Openers[Count - 1] == fopen ? "fopen" : "popen");
}
