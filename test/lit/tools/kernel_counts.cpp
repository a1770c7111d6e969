// The simulator counts what warps issue, as if their lanes had one program counter.
// REQUIRES: simulated
// UNSUPPORTED: sanitized
// RUN: %compile-cxx -fopenmp-extensions -DWARP_SIZE=%warp-size -O2 %s -o %t
// RUN: env FERRY_SIM_COUNT=on FERRY_SIM_RECORD=%t.record %run %t %t.record
// RUN: env FERRY_SIM_COUNT=on FERRY_SIM_RECORD=%t.record FERRY_SEED=77 %run %t %t.record
#include "../Inputs/expect.h"

#include <fstream>
#include <ompx.h>
#include <string>

namespace {

constexpr int Warp = WARP_SIZE, Sector = 32, Words = 1 << 13;
const char *RecordFile;

/// The record's line for one launch.
struct Counts {
  std::string Line;

  long operator[](const std::string &Field) const {
    const size_t At = Line.find('"' + Field + "\":");
    EXPECT(At != std::string::npos, "%s in %s", Field.c_str(), Line.c_str());
    return std::stol(Line.substr(At + Field.size() + 3));
  }
};

/// Calls \p Body with zeroed words that start a sector, and the thread's number in its block.
template <typename Work> Counts count(int Blocks, int Threads, Work Body) {
  const int Device = omp_get_default_device();
  int *Data = static_cast<int *>(omp_target_alloc(Words * sizeof(int), Device));
  EXPECT_EQ(reinterpret_cast<uintptr_t>(Data) % Sector, 0, "alignment");
  omp_target_memset(Data, 0, Words * sizeof(int), Device);
#pragma omp target teams ompx_bare num_teams(Blocks) thread_limit(Threads) is_device_ptr(Data)     \
    firstprivate(Body)
  Body(Data, ompx_thread_id_x());
  omp_target_free(Data, Device);

  Counts Last;
  std::ifstream Record(RecordFile);
  for (std::string Line; std::getline(Record, Line);)
    if (Line.find("\"counts\"") != std::string::npos)
      Last.Line = Line;
  return Last;
}

/// That many instructions, which no optimizer may remove.
template <int Count> [[gnu::always_inline]] inline void store(volatile int *To, int Value) {
  *To = Value;
  if constexpr (Count > 1)
    store<Count - 1>(To, Value);
}

template <int Count> [[gnu::noinline]] void storeInCall(int *To, int Value) {
  store<Count>(To, Value);
}

template <typename Shape, int Stores> struct Sized {
  void operator()(int *Data, int Thread) const {
    Shape{}.template operator()<Stores>(Data + ompx_block_id_x() * 512 + Thread, Thread);
  }
};

/// The compiler chooses the rest of a kernel, so this compares two that differ by one instruction
/// at each place where \p Shape stores. Warps issue those \p Issues times, for \p Lanes lanes.
template <typename Shape>
void expectIssues(const char *Case, int Blocks, int Threads, int Issues, int Lanes, Shape) {
  const Counts Fewer = count(Blocks, Threads, Sized<Shape, 3>());
  const Counts More = count(Blocks, Threads, Sized<Shape, 4>());
  EXPECT_EQ(More["instructions"] - Fewer["instructions"], Issues, "%s", Case);
  EXPECT_EQ(More["active_lanes"] - Fewer["active_lanes"], Lanes, "%s", Case);
  EXPECT_EQ(More["lane_slots"], More["instructions"] * Warp, "%s", Case);
}

void checkInstructions() {
  const auto Straight = []<int N>(int *Own, int Thread) { store<N>(Own, Thread); };
  expectIssues("whole warps", 3, 2 * Warp, 6, 6 * Warp, Straight);
  expectIssues("a partial warp", 1, Warp + 5, 2, Warp + 5, Straight);
  expectIssues("a lane in four", 1, 2 * Warp, 2, Warp / 2, []<int N>(int *Own, int Thread) {
    if (Thread % 4 == 0)
      store<N>(Own, Thread);
  });
  expectIssues("a warp in two", 1, 2 * Warp, 1, Warp, []<int N>(int *Own, int Thread) {
    if (Thread >= Warp)
      store<N>(Own, Thread);
  });
  expectIssues("both sides of a branch", 1, Warp, 2, Warp, []<int N>(int *Own, int Thread) {
    if (Thread % 2)
      storeInCall<N>(Own, Thread);
    else
      store<N>(Own, Thread);
  });
  expectIssues("a call by some, then by all", 1, Warp, 2, 3 + Warp,
               []<int N>(int *Own, int Thread) {
                 if (Thread < 3)
                   storeInCall<N>(Own, 1 + Thread);
                 storeInCall<N>(Own, Thread);
               });
  // Lane L goes round 100 L times, which is longer than a thread's turn. All meet after the loop.
  expectIssues("a loop that lanes leave one by one", 1, Warp, 100 * (Warp - 1) + 1,
               100 * Warp * (Warp - 1) / 2 + Warp, []<int N>(int *Own, int Thread) {
#pragma nounroll
                 for (int I = 0; I < 100 * Thread; ++I)
                   store<N>(Own, I);
                 store<N>(Own, Thread);
               });
  // Lanes that skip an iteration's body wait for it: each of the eight has a quarter of the warp.
  expectIssues("a branch in a loop", 1, Warp, 8, 2 * Warp, []<int N>(int *Own, int Thread) {
#pragma nounroll
    for (int I = 0; I < 8; ++I)
      if ((Thread + I) % 4 == 0)
        store<N>(Own, I);
  });
}

/// Of one warp.
void expectSectors(const char *Case, int Sectors, int Bytes, auto Body) {
  const Counts Counted = count(1, Warp, Body);
  EXPECT_EQ(Counted["sectors"], Sectors, "%s", Case);
  EXPECT_EQ(Counted["bytes"], Bytes, "%s", Case);
}

void checkSectors() {
  constexpr int Bytes = Warp * sizeof(int), Dense = Bytes / Sector;
  expectSectors("neighbours", Dense, Bytes, [](int *Data, int Lane) { Data[Lane] = 1; });
  expectSectors("reversed", Dense, Bytes, [](int *Data, int Lane) { Data[Warp - 1 - Lane] = 1; });
  expectSectors("shifted", Dense + 1, Bytes, [](int *Data, int Lane) { Data[Lane + 1] = 1; });
  expectSectors("every other", 2 * Dense, Bytes, [](int *Data, int Lane) { Data[2 * Lane] = 1; });
  expectSectors("far apart", Warp, Bytes, [](int *Data, int Lane) { Data[100 * Lane] = 1; });
  expectSectors("one word for all", 1 + Dense, 4 + Bytes,
                [](int *Data, int Lane) { Data[Warp + Lane] = Data[0]; });
  expectSectors("a struct's copy", 2 * 5 * Warp, 2 * 160 * Warp, [](int *Data, int Lane) {
    __builtin_memcpy(Data + 40 * (Warp + Lane), Data + 40 * Lane, 160);
  });
  expectSectors("the stack is not global", Dense, Bytes, [](int *Data, int Lane) {
    int Local;
    storeInCall<3>(&Local, Lane);
    Data[Lane] = Local;
  });
}

void checkBarriersAndAtomics() {
  const Counts Counted = count(2, 3 * Warp, [](int *Data, int Thread) {
#pragma nounroll
    for (int Round = 0; Round < 5; ++Round) {
      if (Thread % 2)
        __atomic_fetch_add(Data + Round, Thread, __ATOMIC_RELAXED);
      ompx_sync_block_acq_rel();
    }
  });
  EXPECT_EQ(Counted["barriers"], 2 * 3 * 5, "one for each warp");
  // AMD's code generator merges those of a wave later, in machine code.
  EXPECT_EQ(Counted["atomics"], 2 * 3 * 5 * Warp / 2, "one for each lane");
}

} // namespace

int main(int, char **Arguments) {
  RecordFile = Arguments[1];
  checkInstructions();
  checkSectors();
  checkBarriersAndAtomics();
}
