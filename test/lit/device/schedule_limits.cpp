// No static schedule makes compiled code overflow, lose an iteration or repeat one, however close
// the loop is to its type's limit. Eight-bit types make it possible to try every loop.
// REQUIRES: once
// RUN: %compile-cxx -O2 -I%source %s -o %t && %t
#include "../Inputs/expect.h"
#include "runtime/gpu/openmp/schedule.h"

#include <algorithm>
#include <limits>
#include <vector>

using ferry::device::Share;
using ferry::device::StaticLoop;

template <typename T> struct Case {
  static constexpr int Maximum = std::numeric_limits<T>::max();
  int Lower, Upper, Workers;

  /// Runs every worker's share as clang's loops do, and returns each iteration's owner.
  std::vector<int> owners(const char *Name, auto Deal, bool IgnoresUpperBound = false) const {
    std::vector<int> Owners(Upper - Lower + 1, -1);
    for (int Id = 0; Id < Workers; ++Id) {
      const Share<T> Mine = Deal(StaticLoop<T>(Lower, Upper, Id, Workers));
      const int Length = IgnoresUpperBound ? 1 : Mine.Upper - Mine.Lower + 1;
      int FinalChunk = 0;
      for (int First = +Mine.Lower; First <= Upper; First += Mine.Stride) {
        expect(Mine.Stride > 0 && First + Mine.Stride <= Maximum, Name, "the stride overflows");
        for (int I = First; I < First + Length && I <= Upper; ++I) {
          expect(I >= Lower && Owners[I - Lower] == -1, Name, "an iteration runs twice");
          Owners[I - Lower] = Id;
          if (I == Upper)
            FinalChunk = Upper - First + 1;
        }
      }
      expect(Mine.FinalChunk == FinalChunk, Name, "the final chunk is misreported");
    }
    expect(std::ranges::count(Owners, -1) == 0, Name, "an iteration is lost");
    return Owners;
  }

  void expect(bool Condition, const char *Name, const char *Fault) const {
    EXPECT(Condition, "%s: %s, from %d to %d on %d workers", Name, Fault, Lower, Upper, Workers);
  }

  void check() const {
    const auto Blocks = owners("blocks", [](auto Loop) { return Loop.blocks(); });
    expect(std::ranges::is_sorted(Blocks), "blocks", "they are out of order");
    expect(std::ranges::count(Blocks, 0) - std::ranges::count(Blocks, Workers - 1) <= 1, "blocks",
           "they are uneven");
    owners("iterations", [](auto Loop) { return Loop.iterations(); }, /*IgnoresUpperBound=*/true);
    for (const int Size : {1, 2, 5, 16, 100, 127}) {
      const auto Chunks = owners("chunks", [=](auto Loop) { return Loop.chunks(Size); });
      const int Trips = Upper - Lower + 1;
      if (Upper + Size * Workers <= Maximum || Size * Workers >= Trips)
        for (int I = 0; I < Trips; ++I)
          expect(Chunks[I] == I / Size % Workers, "chunks", "they are not dealt in turn");
    }
  }
};

template <typename T> static void checkEveryLoop() {
  for (int Upper = 0; Upper < Case<T>::Maximum; ++Upper)
    for (int Lower = 0; Lower <= Upper; ++Lower)
      for (const int Workers : {1, 2, 3, 8, 33})
        Case<T>{Lower, Upper, Workers}.check();
}

int main() {
  checkEveryLoop<int8_t>();
  checkEveryLoop<uint8_t>();
}
