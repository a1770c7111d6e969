// A virtual call on an object that the host built reaches the device's final overrider.
// UNSUPPORTED: plain-clang
// RUN: %compile-cxx -fopenmp-version=52 -Wno-openmp-mapping -O0 -g -DOTHER -c %s -o %t.o
// RUN: %compile-cxx -fopenmp-version=52 -Wno-openmp-mapping -O0 -g %s %t.o -o %t && %run %t
// RUN: %compile-cxx -fopenmp-version=52 -Wno-openmp-mapping -O2 -DOTHER -c %s -o %t.o
// RUN: %compile-cxx -fopenmp-version=52 -Wno-openmp-mapping -O2 %s %t.o -o %t && %run %t
#include "../Inputs/expect.h"

#include <string>

#pragma omp begin declare target
/// Adds 1000 on a device, so that a call of the host's function shows on the host device too.
inline int mark(int Value) { return Value + (omp_is_initial_device() ? 0 : 1000); }

struct Shape {
  virtual ~Shape() = default;
  virtual int corners() const = 0;
};
struct Named {
  int Letter = 7;
  virtual int letter() const { return mark(Letter); }
};
struct Polygon : Named, Shape {
  int Sides = 5;
  int corners() const override { return mark(Sides); }
};
/// Its table is in the other file.
struct Far : Shape {
  int corners() const override;
};
struct Left : virtual Named {};
struct Right : virtual Named {
  int Shift = 2;
  int letter() const override { return mark(Letter + Shift); }
};
struct Diamond : Left, Right {};
#pragma omp end declare target

int onlyOnHost(const std::string &Text);

#ifdef OTHER
#pragma omp begin declare target
int Far::corners() const { return mark(9); }
#pragma omp end declare target
int onlyOnHost(const std::string &Text) { return static_cast<int>(Text.size()); }
#else

/// It is not declare target, and has a function that no device can run.
template <int Sides> struct Plain : Shape {
  int corners() const override { return mark(Sides); }
  virtual int describe() const { return onlyOnHost(std::to_string(Sides)); }
};

namespace {

struct Local : Shape {
  int corners() const override { return mark(3); }
};

int cornersOnDevice(const Shape *Of) {
  int Corners = 0;
#pragma omp target map(from : Corners)
  Corners = Of->corners();
  return Corners;
}

template <typename T> void expectCorners(int Corners, const char *Case) {
  T Object;
#pragma omp target data map(Object)
  EXPECT_EQ(cornersOnDevice(&Object), 1000 + Corners, "%s", Case);
  EXPECT_EQ(static_cast<const Shape *>(escape(static_cast<Shape *>(&Object)))->corners(), Corners,
            "back on the host: %s", Case);
}

void throughVirtualBases() {
  Diamond Object;
  Left *Side = &Object;
  int (Named::*Member)() const = &Named::letter;
  int Seen[3];
#pragma omp target data map(to : Object)
#pragma omp target map(from : Seen) map(to : Member)
  {
    Seen[0] = Side->Letter;
    Seen[1] = Side->letter();
    Seen[2] = (Side->*Member)();
  }
  EXPECT(Seen[0] == 7 && Seen[1] == 1009 && Seen[2] == 1009, "virtual bases");
}

void inArraysAndMembers() {
  struct {
    Polygon Many[4];
  } Holder;
  int Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum) map(to : Holder)
  for (int Index = 0; Index < 4; ++Index) {
    Polygon Own;
    Shape *Either = Index % 2 ? &Own : &Holder.Many[Index];
    Sum += static_cast<Shape *>(escape(Either))->corners();
  }
  EXPECT_EQ(Sum, 4 * 1005, "objects of both sides");
}

} // namespace

#pragma omp begin declare target indirect
int triple(int Value) { return mark(3 * Value); }
#pragma omp end declare target

int main() {
  expectCorners<Polygon>(5, "a second base");
  expectCorners<Far>(9, "a table in another file");
  expectCorners<Plain<4>>(4, "a class that is not declare target");
  expectCorners<Local>(3, "a class without linkage");
  throughVirtualBases();
  inArraysAndMembers();

  struct {
    int (*Function)(int), Result;
  } Call{triple, 0};
#pragma omp target
  Call.Result = Call.Function(2);
  EXPECT_EQ(Call.Result, 1006, "an indirect function in a struct");
}
#endif
