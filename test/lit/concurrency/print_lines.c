// Lines that many kernels print at once arrive whole, once, and in each GPU thread's order. There
// are more of them than an AMD GPU's print ring holds.
// REQUIRES: threads
// RUN: %compile -O2 %s -o %t && %run %t > %t.lines
// RUN: %python %S/Inputs/check_lines.py %t.lines 4 2 70 10
#include "../Inputs/expect.h"

enum { Launchers = 4, Teams = 2, Threads = 70, Lines = 10 };

int main(void) {
  targetIsGpu();
#pragma omp parallel for num_threads(Launchers)
  for (int Launcher = 0; Launcher < Launchers; ++Launcher) {
#pragma omp target teams distribute parallel for num_teams(Teams) thread_limit(Threads)
    for (int Id = 0; Id < Teams * Threads; ++Id)
      for (int Line = 0; Line < Lines; ++Line)
        printf("%d %d %d %s\n", Launcher, Id, Line, Id % 2 ? "odd" : "even");
  }
}
