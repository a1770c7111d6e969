// Monte Carlo sampling of a lattice gas, shaped like a quantum Monte Carlo code: every host thread
// advances a crowd of walkers of its own, and all of them launch the same kernel at once.
//
//   ferry-c++ -O2 --offload-arch=sm_90,host walkers.cpp -o walkers
//   ./walkers [THREADS] [SWEEPS]
//
// A team owns one walker. Its main thread draws a move and decides on it, and in between the whole
// team sums the change in energy. All arithmetic is on integers, so the CPU must agree exactly.
#include <omp.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

namespace {

enum : int { Side = 32, Particles = 96, WalkersPerCrowd = 4, MovesPerSweep = 8 };

struct Site {
  int X, Y, Z;
};

struct Walker {
  Site Positions[Particles];
  uint64_t Random;
  int64_t Energy, Accepted;
};

using Crowd = std::vector<Walker>;

#pragma omp begin declare target

/// Opaque to the optimizer, as a generator from a library would be. That keeps the kernel in
/// generic mode, where a state machine hands each parallel region to the team's workers.
[[clang::optnone]] uint32_t draw(uint64_t &State) {
  State = State * 6364136223846793005U + 1442695040888963407U;
  return State >> 32;
}

int periodicSquare(int Difference) {
  int Distance = Difference < 0 ? -Difference : Difference;
  Distance = Distance > Side / 2 ? Side - Distance : Distance;
  return Distance * Distance;
}

/// A soft repulsion, in thousandths.
int pairEnergy(Site A, Site B) {
  return 8000 /
         (1 + periodicSquare(A.X - B.X) + periodicSquare(A.Y - B.Y) + periodicSquare(A.Z - B.Z));
}

Site step(Site From, uint64_t &Random) {
  auto Nudge = [&](int At) { return (At + Side - 2 + static_cast<int>(draw(Random) % 5)) % Side; };
  return {Nudge(From.X), Nudge(From.Y), Nudge(From.Z)};
}

/// Metropolis's rule: the chance of going uphill halves with every 200 thousandths.
bool accepts(int Change, uint64_t &Random) {
  uint32_t Chance = draw(Random);
  return Change <= 0 || (Change < 200 * 32 && Chance <= UINT32_MAX >> (Change / 200));
}

int energyChange(const Site *Positions, int Moved, Site Trial, int Other) {
  return Other == Moved
             ? 0
             : pairEnergy(Trial, Positions[Other]) - pairEnergy(Positions[Moved], Positions[Other]);
}

#pragma omp end declare target

void sweepOnDevice(Walker *Walkers) {
#pragma omp target teams distribute thread_limit(128) map(tofrom : Walkers[0 : WalkersPerCrowd])
  for (int Index = 0; Index < WalkersPerCrowd; ++Index) {
    Walker &Mine = Walkers[Index];
    Site Positions[Particles]; // Local to the team, and shared by its threads.
#pragma omp parallel for
    for (int Each = 0; Each < Particles; ++Each)
      Positions[Each] = Mine.Positions[Each];

    for (int Move = 0; Move < MovesPerSweep; ++Move) {
      int Moved = draw(Mine.Random) % Particles, Change = 0;
      Site Trial = step(Positions[Moved], Mine.Random);
#pragma omp parallel for reduction(+ : Change)
      for (int Other = 0; Other < Particles; ++Other)
        Change += energyChange(Positions, Moved, Trial, Other);
      if (accepts(Change, Mine.Random)) {
        Mine.Positions[Moved] = Positions[Moved] = Trial;
        Mine.Energy += Change;
        ++Mine.Accepted;
      }
    }
  }
}

void sweepOnCpu(Crowd &Walkers) {
  for (Walker &Mine : Walkers)
    for (int Move = 0; Move < MovesPerSweep; ++Move) {
      int Moved = draw(Mine.Random) % Particles, Change = 0;
      Site Trial = step(Mine.Positions[Moved], Mine.Random);
      for (int Other = 0; Other < Particles; ++Other)
        Change += energyChange(Mine.Positions, Moved, Trial, Other);
      if (accepts(Change, Mine.Random)) {
        Mine.Positions[Moved] = Trial;
        Mine.Energy += Change;
        ++Mine.Accepted;
      }
    }
}

Crowd makeCrowd(uint64_t Seed) {
  Crowd Walkers(WalkersPerCrowd);
  for (Walker &Mine : Walkers) {
    Mine.Random = draw(Seed);
    for (int Each = 0; Each < Particles; ++Each) {
      auto Anywhere = [&] { return static_cast<int>(draw(Mine.Random) % Side); };
      Mine.Positions[Each] = {Anywhere(), Anywhere(), Anywhere()};
      for (int Other = 0; Other < Each; ++Other)
        Mine.Energy += pairEnergy(Mine.Positions[Each], Mine.Positions[Other]);
    }
  }
  return Walkers;
}

#pragma omp begin declare target
enum Processor { Host, HostDevice, NvidiaGpu, AmdGpu };

Processor currentProcessor() {
#ifdef __NVPTX__
  return NvidiaGpu;
#elif defined __AMDGCN__
  return AmdGpu;
#else
  return omp_is_initial_device() ? Host : HostDevice;
#endif
}
#pragma omp end declare target

/// Null if target regions do not leave the host.
const char *deviceKind() {
  const char *Names[] = {nullptr, "the host device", "an NVIDIA GPU", "an AMD GPU"};
  Processor Where = Host;
#pragma omp target map(from : Where)
  Where = currentProcessor();
  return Names[Where];
}

/// Zero if \p Text is not a count.
int countFrom(const char *Text) {
  char *End = nullptr;
  long Value = std::strtol(Text, &End, 10);
  return *End || Value < 1 || Value > 100000 ? 0 : static_cast<int>(Value);
}

} // namespace

int main(int Count, char **Words) {
  int Threads = Count > 1 ? countFrom(Words[1]) : 8, Sweeps = Count > 2 ? countFrom(Words[2]) : 10;
  if (!Threads || !Sweeps || Count > 3) {
    std::fputs("usage: walkers [THREADS] [SWEEPS], each from 1 to 100000\n", stderr);
    return 2;
  }
  const char *Device = deviceKind();
  if (!Device) {
    std::fputs("walkers: there is no device to offload to\n", stderr);
    return 1;
  }
  std::printf("%d host threads launch one kernel %d times each, on %s\n", Threads, Sweeps, Device);

  std::vector<Crowd> Crowds(Threads);
  std::vector<std::thread> Running;
  Running.reserve(Threads);
  for (int Id = 0; Id < Threads; ++Id)
    Running.emplace_back([&, Id] {
      Crowds[Id] = makeCrowd(Id);
      for (int Sweep = 0; Sweep < Sweeps; ++Sweep)
        sweepOnDevice(Crowds[Id].data());
    });
  for (std::thread &Each : Running)
    Each.join();

  double Energy = 0, Accepted = 0, Total = Threads * WalkersPerCrowd;
  for (int Id = 0; Id < Threads; ++Id) {
    Crowd Expected = makeCrowd(Id);
    for (int Sweep = 0; Sweep < Sweeps; ++Sweep)
      sweepOnCpu(Expected);
    if (std::memcmp(Expected.data(), Crowds[Id].data(), WalkersPerCrowd * sizeof(Walker)) != 0) {
      std::fprintf(stderr, "walkers: thread %d's crowd differs from the CPU's\n", Id);
      return 1;
    }
    for (const Walker &Each : Crowds[Id]) {
      Energy += Each.Energy / 1000.0;
      Accepted += Each.Accepted;
    }
  }
  std::printf("mean energy %.3f, %.1f%% of moves accepted\n", Energy / Total,
              100 * Accepted / (Total * (Sweeps * MovesPerSweep)));
  std::printf("all %.0f walkers match the CPU exactly\n", Total);
}
