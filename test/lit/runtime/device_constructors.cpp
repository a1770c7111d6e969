// Each device constructs its variables before its first kernel, by priority, and destroys them in
// reverse when their library is closed or the program ends.
// REQUIRES: two-devices
// UNSUPPORTED: eager
// RUN: %compile-cxx -O1 -DLIBRARY -shared -fPIC %s -o %t.so
// RUN: %compile-cxx -O1 %s -o %t && %run %t %t.so | FileCheck %s --match-full-lines
#include "../Inputs/expect.h"

#include <dlfcn.h>

#pragma omp begin declare target
namespace {

int Trail = 0;

struct Traced {
  explicit Traced(int Digit) : Digit(Digit) { Trail = 10 * Trail + Digit; }
  ~Traced() {
    if (currentProcessor() != HostFallback)
      printf("destroyed %d\n", Digit);
  }
  int Digit;
};

#ifdef LIBRARY
Traced InLibrary(7);
#else
Traced First(1), Second(2), Last(3);
struct Marker {
  Marker() { Trail = 10 * Trail + 9; }
};
[[gnu::init_priority(200)]] Marker Early;
#endif

} // namespace
#pragma omp end declare target

#ifdef LIBRARY
extern "C" int trail() {
  int Seen = 0;
#pragma omp target map(from : Seen)
  Seen = Trail + InLibrary.Digit;
  return Seen;
}
#else
int main(int, char **Words) {
  for (int Time = 0; Time < 2; ++Time) {
    void *Library = dlopen(Words[1], RTLD_NOW);
    EXPECT(Library, "%s", dlerror());
    EXPECT_EQ(reinterpret_cast<int (*)()>(dlsym(Library, "trail"))(), 14, "opening %d", Time);
    dlclose(Library);
    puts("closed");
  }
  // CHECK: destroyed 7
  // CHECK-NEXT: closed
  // CHECK-NEXT: destroyed 7
  // CHECK-NEXT: closed

  for (int Device = 0; Device < 2; ++Device) {
    int Seen = 0;
#pragma omp target map(from : Seen) device(Device)
    Seen = 10 * Trail + First.Digit + Second.Digit + Last.Digit;
    EXPECT_EQ(Seen, 91236, "device %d", Device);
  }
  puts("exiting");
  // CHECK-NEXT: exiting
  // CHECK-NEXT: destroyed 3
  // CHECK-NEXT: destroyed 2
  // CHECK-NEXT: destroyed 1
  // CHECK-NEXT: destroyed 3
  // CHECK-NEXT: destroyed 2
  // CHECK-NEXT: destroyed 1
  // CHECK-NOT: {{.}}
}
#endif
