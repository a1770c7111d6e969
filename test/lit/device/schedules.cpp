// Static schedules run each iteration once, on the thread or team that OpenMP prescribes.
// UNSUPPORTED: eager
// RUN: %compile-cxx -O0 %s -o %t && %run %t
// RUN: %compile-cxx -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <initializer_list>
#include <limits>

enum { MaxTrips = 300, Teams = 2 };

struct Log {
  int Runs[MaxTrips] = {}, Owner[MaxTrips] = {};
  int Workers = 0;

  void record(int Index, int Worker, int WorkerCount) {
#pragma omp atomic
    ++Runs[Index];
    Owner[Index] = Worker;
    if (Index == 0)
      Workers = WorkerCount;
  }
  void recordThread(int Index) { record(Index, omp_get_thread_num(), omp_get_num_threads()); }
  void recordTeam(int Index) { record(Index, omp_get_team_num(), omp_get_num_teams()); }

  void expectEachOnce(int Trips, const char *Case) const {
    for (int I = 0; I < MaxTrips; ++I)
      EXPECT_EQ(Runs[I], I < Trips, "%s, iteration %d of %d", Case, I, Trips);
  }
  void expectInTurn(int Trips, int Chunk, const char *Case) const {
    expectEachOnce(Trips, Case);
    for (int I = 0; I < Trips; ++I)
      EXPECT_EQ(Owner[I], I / Chunk % Workers, "%s, iteration %d, chunk %d", Case, I, Chunk);
  }
  void expectBlocks(int Trips, const char *Case) const {
    expectEachOnce(Trips, Case);
    for (int I = 1; I < Trips; ++I)
      EXPECT(Owner[I] == Owner[I - 1] || Owner[I] == Owner[I - 1] + 1, "%s, iteration %d", Case, I);
  }
};

/// The loops end at the largest value of their type.
template <typename T> static void run(int Trips, int Chunk) {
  const T End = std::numeric_limits<T>::max(), Begin = End - Trips;
  Log Blocks, Chunks, TeamBlocks, TeamChunks, Combined;
  T LastOfBlocks = 0, LastOfChunks = 0, LastOfTeams = 0, LastOfCombined = 0;

#pragma omp target parallel num_threads(37) map(Blocks, Chunks, LastOfBlocks, LastOfChunks)
  {
#pragma omp for schedule(static) lastprivate(LastOfBlocks)
    for (T I = Begin; I < End; ++I)
      Blocks.recordThread(I - Begin), LastOfBlocks = I;
#pragma omp for schedule(monotonic : static, Chunk) lastprivate(LastOfChunks)
    for (T I = Begin; I < End; ++I)
      Chunks.recordThread(I - Begin), LastOfChunks = I;
  }
#pragma omp target teams num_teams(Teams) map(TeamBlocks, TeamChunks, LastOfTeams)
  {
#pragma omp distribute
    for (T I = Begin; I < End; ++I)
      TeamBlocks.recordTeam(I - Begin);
#pragma omp distribute dist_schedule(static, Chunk) lastprivate(LastOfTeams)
    for (T I = Begin; I < End; ++I)
      TeamChunks.recordTeam(I - Begin), LastOfTeams = I;
  }
#pragma omp target teams distribute parallel for num_teams(Teams) thread_limit(40)                 \
    lastprivate(LastOfCombined) map(Combined, LastOfCombined)
  for (T I = Begin; I < End; ++I)
    Combined.recordThread(I - Begin), LastOfCombined = I;

  Blocks.expectBlocks(Trips, "for");
  Chunks.expectInTurn(Trips, Chunk, "for, chunked");
  TeamBlocks.expectBlocks(Trips, "distribute");
  TeamChunks.expectInTurn(Trips, Chunk, "distribute, chunked");
  Combined.expectEachOnce(Trips, "distribute parallel for");
  if (Trips > 0)
    for (const T Last : {LastOfBlocks, LastOfChunks, LastOfTeams, LastOfCombined})
      EXPECT_EQ(Last, End - 1, "lastprivate, %d iterations, chunk %d", Trips, Chunk);
}

template <typename T> static void runAll(bool OnGpu) {
  for (const int Trips : {0, 1, 5, 37, 38, 299})
    for (const int Chunk : {1, 7, 1000})
      run<T>(Trips, Chunk);
  // A stride of this many iterations per worker does not fit an int.
  if (OnGpu)
    run<T>(299, 1 << 30);
}

int main() {
  const bool OnGpu = targetIsGpu();
  runAll<int>(OnGpu);
  runAll<unsigned>(OnGpu);
  runAll<long>(OnGpu);
  runAll<unsigned long>(OnGpu);
}
