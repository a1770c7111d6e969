// Times a kernel on the default device, and the same work as plain code on one host thread.
//
// usage: slowdown triad|barriers   prints both times, in nanoseconds an element
//        slowdown grid TEAMS       prints the peak memory of that many teams over a few bytes
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

// As in STREAM, the triad's arrays are far larger than the caches.
enum { Count = 1 << 23, Smoothed = 1 << 16, Tile = 128, Sweeps = 4, Repeats = 5 };

static double A[Count], B[Count], C[Count], Expected[Count];

static void triadOnHost(void) {
  for (int I = 0; I < Count; ++I)
    Expected[I] = B[I] + 3 * C[I];
}

static void triadOnDevice(void) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Count; ++I)
    A[I] = B[I] + 3 * C[I];
}

/// Adds to each element its neighbours in a tile, several times.
static void smoothOnHost(void) {
  for (int First = 0; First < Smoothed; First += Tile) {
    double Old[Tile], *New = &Expected[First];
    memcpy(New, &B[First], sizeof Old);
    for (int Sweep = 0; Sweep < Sweeps; ++Sweep) {
      memcpy(Old, New, sizeof Old);
      for (int I = 0; I < Tile; ++I)
        New[I] += Old[(I + 1) % Tile] + Old[(I + Tile - 1) % Tile];
    }
  }
}

static void smoothOnDevice(void) {
#pragma omp target teams num_teams(Smoothed / Tile) thread_limit(Tile)
  {
    double Old[Tile];
#pragma omp parallel num_threads(Tile)
    {
      const int I = omp_get_thread_num(), Element = omp_get_team_num() * Tile + I;
      double New = B[Element];
      for (int Sweep = 0; Sweep < Sweeps; ++Sweep) {
        Old[I] = New;
#pragma omp barrier
        New += Old[(I + 1) % Tile] + Old[(I + Tile - 1) % Tile];
#pragma omp barrier
      }
      A[Element] = New;
    }
  }
}

/// The first run compiles the kernel and touches the pages, so the fastest is another.
static double fastest(void (*Work)(void), int Elements) {
  double Least = 0;
  for (int Run = 0; Run < Repeats; ++Run) {
    const double Start = omp_get_wtime();
    Work();
    const double Seconds = omp_get_wtime() - Start;
    Least = Run == 0 || Seconds < Least ? Seconds : Least;
  }
  return Least * 1e9 / Elements;
}

static int compare(void (*OnHost)(void), void (*OnDevice)(void), int Elements) {
  for (int I = 0; I < Elements; ++I) {
    B[I] = I % 1000;
    C[I] = I % 7;
  }
  double Device = 0;
#pragma omp target data map(to : B, C) map(from : A)
  Device = fastest(OnDevice, Elements);
  const double Native = fastest(OnHost, Elements);
  for (int I = 0; I < Elements; ++I)
    if (A[I] != Expected[I]) {
      fprintf(stderr, "element %d is %g, not %g\n", I, A[I], Expected[I]);
      return 1;
    }
  printf("native=%.3f device=%.3f\n", Native, Device);
  return 0;
}

static int measureGrid(int Teams) {
  long Total = 0;
#pragma omp target teams distribute parallel for num_teams(Teams) thread_limit(Tile) map(Total)
  for (long I = 0; I < (long)Teams * Tile; ++I) {
#pragma omp atomic
    ++Total;
  }
  struct rusage Usage;
  getrusage(RUSAGE_SELF, &Usage);
  printf("kib=%ld\n", Usage.ru_maxrss);
  return Total != (long)Teams * Tile;
}

int main(int Argc, char **Argv) {
  if (omp_get_num_devices() == 0)
    fprintf(stderr, "there is no device; use `ferry run --simulate`\n");
  else if (Argc == 2 && strcmp(Argv[1], "triad") == 0)
    return compare(triadOnHost, triadOnDevice, Count);
  else if (Argc == 2 && strcmp(Argv[1], "barriers") == 0)
    return compare(smoothOnHost, smoothOnDevice, Smoothed);
  else if (Argc == 3 && strcmp(Argv[1], "grid") == 0)
    return measureGrid((int)strtol(Argv[2], NULL, 10));
  else
    fprintf(stderr, "usage: slowdown triad | barriers | grid TEAMS\n");
  return 2;
}
