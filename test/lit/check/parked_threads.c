// Threads that park at barriers keep their values, and are still interleaved between barriers.
// RUN: %compile -O2 %s -o %t && %run %t
#include <omp.h>

enum { Threads = 128, Rounds = 50 };

int main(void) {
  int Wrong = 0, Lost = 0, Early = 0;
#pragma omp target teams num_teams(1) thread_limit(Threads) map(Wrong, Lost, Early)
  {
    int Passed[Threads], Racy[1];
#pragma omp parallel num_threads(Threads)
    {
      const int Own = omp_get_thread_num(), Next = (Own + 1) % Threads;
      int Held = Own, Stale = 0;
      Racy[0] = 0;
      Passed[Own] = -1;
      for (int Round = 0; Round < Rounds; ++Round) {
#pragma omp barrier
        Passed[Own] = Held;
        // Both of these race.
        ++Racy[0];
        Stale += Passed[Next] != (Held + 1) % Threads;
#pragma omp barrier
        Held = Passed[Next];
      }
#pragma omp atomic
      Wrong += Held != (Own + Rounds) % Threads;
#pragma omp atomic
      Early += Stale;
      if (Own == 0)
        Lost = Threads * Rounds - Racy[0];
    }
  }
  return Wrong || !Lost || !Early || Early == Threads * Rounds;
}
