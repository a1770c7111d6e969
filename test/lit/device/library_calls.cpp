// What clang turns into instructions for one vendor and calls by name for another works on all.
// UNSUPPORTED: eager
// RUN: %compile-cxx -O0 %s -o %t && %run %t
// RUN: %compile-cxx -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <cstring>

struct Shape {
  virtual int corners() const = 0;
};
struct Square final : Shape {
  int corners() const override { return 4; }
};

static int firstArgument(int Value) {
  static const int First = Value;
  return First;
}

int main(int Argc, char **) {
  targetIsGpu();
  char Text[] = "0123456789abcdef";
  int Corners = 0, First = 0;
  long Magnitudes = 0;
#pragma omp target map(Text) map(from : Corners, First, Magnitudes)
  {
    const size_t Length = 3 + Argc;
    memmove(Text + 1, Text, Length);
    memmove(Text + 5, Text + 6, Length);
    memcpy(Text + 10, Text + 1, Length);
    memset(Text + 14, '-', Length - 2);
    Magnitudes = abs(-Argc) + labs(-10L * Argc) + llabs(100LL * Argc);

    auto *Made = new Square;
    Corners = static_cast<Shape *>(escape(Made))->corners();
    delete Made;
    firstArgument(Argc);
    First = firstArgument(7);
  }
  EXPECT_EQ(strcmp(Text, "00123678990123--"), 0, "%s", Text);
  EXPECT_EQ(Magnitudes, 111, "abs");
  EXPECT_EQ(Corners, 4, "a virtual call");
  EXPECT_EQ(First, 1, "a function's static variable");
}
