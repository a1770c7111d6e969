// Threads and processes may begin and end at any time.
// REQUIRES: threads
// RUN: %compile-cxx -O2 %s -o %t
// RUN: %run %t threads
// RUN: %run %t unawaited
// RUN: bash -c '"$@"; test $? = 3' - %run %t exit
// RUN: %run %t main-ends | FileCheck %s
// CHECK: the last thread has offloaded
#include "../Inputs/expect.h"

#include <dlfcn.h>
#include <future>
#include <map>
#include <pthread.h>
#include <string>
#include <thread>
#include <unistd.h>

namespace {

void step() {
  int Value = 1;
#pragma omp target map(tofrom : Value) nowait depend(out : Value)
  Value += currentProcessor() != HostFallback;
#pragma omp target map(tofrom : Value) nowait depend(inout : Value)
  Value *= 2;
#pragma omp taskwait
  EXPECT_EQ(Value, 4, "two deferred regions");
}

void threadsComeAndGo() {
  for (int Round = 0; Round < 4; ++Round) {
    step();
    std::thread(step).join();
    std::async(std::launch::async, step).get();
  }
}

void threadEndsWithoutWaiting() {
  static int Sum;
  std::thread([] {
    for (int Link = 0; Link < 3; ++Link) {
#pragma omp target teams distribute parallel for nowait depend(inout : Sum) reduction(+ : Sum)
      for (int Term = 0; Term < 10; ++Term)
        Sum += Term;
    }
  }).join();
  EXPECT_EQ(Sum, 3 * 45, "regions that their thread's end waited for");
}

void exitWhileOthersOffload() {
#pragma omp parallel num_threads(4)
  for (int Round = 0;; ++Round) {
    omp_get_thread_num() % 2 ? step() : (void)targetIsGpu();
    if (Round == 20 && omp_get_thread_num() == 1)
      std::exit(3);
  }
}

/// The process then ends with its last thread, which none of Ferry's may be for long.
void mainEndsFirst() {
  std::thread([] {
    usleep(50000);
    step();
    puts("the last thread has offloaded");
    // A GPU's driver has threads that never end, and so has ThreadSanitizer.
    if (targetIsGpu() || dlsym(RTLD_DEFAULT, "__tsan_init"))
      std::exit(0);
  }).detach();
  pthread_exit(nullptr);
}

} // namespace

int main(int Count, char **Words) {
  const std::map<std::string, void (*)()> Cases{{"threads", threadsComeAndGo},
                                                {"unawaited", threadEndsWithoutWaiting},
                                                {"exit", exitWhileOthersOffload},
                                                {"main-ends", mainEndsFirst}};
  Cases.at(Words[Count - 1])();
}
