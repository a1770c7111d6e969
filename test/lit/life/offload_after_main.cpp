// Whatever runs at the end of a thread or of the process can offload, though it was set up before
// the first offload.
// RUN: %compile-cxx -O1 %s -o %t && %run %t | FileCheck %s
#include "../Inputs/expect.h"

#include <thread>

static int Count[1];

static void step(const char *When) {
  targetIsGpu();
  int Seen = 0;
#pragma omp target map(present, alloc : Count) map(from : Seen)
  Seen = ++Count[0];
  printf("%d: %s\n", Seen, When);
}

struct Stepper {
  const char *When;
  ~Stepper() { step(When); }
};
static Stepper Global{"static destructor"};

int main() {
  atexit([] { step("exit handler"); });
  thread_local Stepper OfMain{"main's thread-local"};
#pragma omp target enter data map(to : Count)
  std::thread([] {
    thread_local Stepper OfWorker{"worker's thread-local"};
    step("worker");
  }).join();
}
// CHECK: 1: worker
// CHECK-NEXT: 2: worker's thread-local
// CHECK-NEXT: 3: main's thread-local
// CHECK-NEXT: 4: exit handler
// CHECK-NEXT: 5: static destructor
