// The main function of a test that launches a kernel from many host threads at once.
#pragma once

#include "../../Inputs/expect.h"

#include <pthread.h>
#include <string.h>

enum { MaxThreads = 64, Launches = 100 };

/// Launches the kernel once and checks its result. No two calls have the same \p Seed.
typedef void (*LaunchFn)(int Seed);

struct Launcher {
  LaunchFn Launch;
  pthread_barrier_t *Together;
  int Id, Rounds;
};

static inline void *launchRepeatedly(void *Argument) {
  const struct Launcher *Self = Argument;
  for (int Round = 0; Round < Self->Rounds; ++Round) {
    pthread_barrier_wait(Self->Together);
    Self->Launch(Self->Id * Launches + Round);
  }
  return NULL;
}

static inline void onPlainThreads(struct Launcher *Launchers, int Count) {
  pthread_t Threads[MaxThreads];
  for (int T = 0; T < Count; ++T)
    EXPECT_EQ(pthread_create(&Threads[T], NULL, launchRepeatedly, &Launchers[T]), 0, "thread %d",
              T);
  for (int T = 0; T < Count; ++T)
    pthread_join(Threads[T], NULL);
}

static inline void onOpenMPThreads(struct Launcher *Launchers, int Count) {
#pragma omp parallel num_threads(Count)
  {
    EXPECT_EQ(omp_get_num_threads(), Count, "host threads");
    launchRepeatedly(&Launchers[omp_get_thread_num()]);
  }
}

/// The command line is `plain|openmp THREADS [LAUNCHES]`.
static inline int launchFromThreads(int Argc, char **Argv, LaunchFn Launch) {
  const int Count = Argc >= 3 ? (int)strtol(Argv[2], NULL, 10) : 0;
  const int Rounds = Argc >= 4 ? (int)strtol(Argv[3], NULL, 10) : Launches;
  if (Count < 1 || Count > MaxThreads || Rounds < 1 || Rounds > Launches) {
    fprintf(stderr, "usage: %s plain|openmp THREADS (1 to %d) [LAUNCHES (1 to %d)]\n", Argv[0],
            MaxThreads, Launches);
    return 2;
  }
  pthread_barrier_t Together;
  pthread_barrier_init(&Together, NULL, Count);
  struct Launcher Launchers[MaxThreads];
  for (int T = 0; T < Count; ++T)
    Launchers[T] = (struct Launcher){Launch, &Together, T, Rounds};
  (strcmp(Argv[1], "openmp") == 0 ? onOpenMPThreads : onPlainThreads)(Launchers, Count);
  pthread_barrier_destroy(&Together);
  return 0;
}
