// Random graphs of host tasks and deferred constructs, over two devices, give the result that their
// order in the program gives. They are made by threads that come and go, and in parallel regions.
// REQUIRES: threads, two-devices
// RUN: %compile-cxx -O1 %s -o %t && %run %t 1
// RUN: env FERRY_DEFERRED_STREAMS=2 %run %t 2
#include "../Inputs/expect.h"

#include <array>
#include <future>
#include <random>
#include <thread>
#include <vector>

namespace {

constexpr int Variables = 5, Devices = 2, Host = Devices, Steps = 120;
/// The last variable's copies are too large to be staged.
constexpr int lengthOf(int Variable) { return Variable == Variables - 1 ? 40000 : 4; }

#pragma omp begin declare target
unsigned mix(unsigned Old, unsigned Input, unsigned Salt) { return Old * 31 + Input * 7 + Salt; }
#pragma omp end declare target

class Graph {
public:
  explicit Graph(unsigned Seed) : Seed(Seed), Dice(Seed) {
    for (int Each = 0; Each < Variables; ++Each)
      Data[Each].resize(lengthOf(Each));
  }

  void run() {
    for (int Each = 0; Each < Variables; ++Each)
      toggle(Each, below(Devices));
    for (int Step = 0; Step < Steps; ++Step)
      addStep();
    for (int Each = 0; Each < Variables; ++Each)
      for (int Device = 0; Device < Devices; ++Device)
        if (IsPresent[Each][Device])
          toggle(Each, Device);
#pragma omp taskwait
    for (int Each = 0; Each < Variables; ++Each)
      EXPECT_EQ(Data[Each][0], Model[Each][Host], "seed %u, variable %d", Seed, Each);
  }

private:
  int below(int Limit) { return Dice() % Limit; }
  /// The copy that a region on \p Device works on.
  unsigned &modelOf(int Variable, int Device) {
    return Model[Variable][Device != Host && IsPresent[Variable][Device] ? Device : Host];
  }

  void addStep() {
    const int Target = below(Variables), Source = (Target + 1 + below(Variables - 1)) % Variables;
    // Mostly one device, so that chains form.
    const int Device = below(4) == 0;
    switch (below(16)) {
    case 0:
    case 1:
      return addHostTask(Target, Source);
    case 2:
    case 3:
      return update(Target, Device);
    case 4:
      return toggle(Target, Device);
    case 5:
      return copyThrough(Target, Source, Device);
    case 6:
      return addInAnyOrder(Target, Device);
    case 7:
      return wait(Target, Source, Device);
    case 8:
      return addRegion(Target, Source, Host, below(2));
    default:
      return addRegion(Target, Source, Device, true);
    }
  }

  void addHostTask(int Target, int Source) {
    unsigned *To = Data[Target].data(), *From = Data[Source].data();
    const unsigned Salt = Dice();
    Model[Target][Host] = mix(Model[Target][Host], Model[Source][Host], Salt);
#pragma omp task depend(inout : To[0]) depend(in : From[0])
    *To = mix(*To, *From, Salt);
  }

  void addRegion(int Target, int Source, int Device, bool Offloads) {
    unsigned *To = Data[Target].data(), *From = Data[Source].data();
    const int ToLength = lengthOf(Target), FromLength = lengthOf(Source);
    const unsigned Salt = Dice();
    modelOf(Target, Device) = mix(modelOf(Target, Device), modelOf(Source, Device), Salt);
#pragma omp target nowait if (Offloads) device(Device == Host ? omp_get_initial_device() : Device) \
    depend(inout : To[0]) depend(in : From[0]) map(To[0 : ToLength])                               \
    map(to : From[0 : FromLength])
    *To = mix(*To, *From, Salt);
  }

  void update(int Variable, int Device) {
    unsigned *Own = Data[Variable].data();
    const int Length = lengthOf(Variable);
    if (below(2)) {
      modelOf(Variable, Device) = Model[Variable][Host];
#pragma omp target update nowait device(Device) depend(inout : Own[0]) to(Own[0 : Length])
    } else {
      Model[Variable][Host] = modelOf(Variable, Device);
#pragma omp target update nowait device(Device) depend(inout : Own[0]) from(Own[0 : Length])
    }
  }

  void toggle(int Variable, int Device) {
    unsigned *Own = Data[Variable].data();
    const int Length = lengthOf(Variable);
    IsPresent[Variable][Device] ^= true;
    if (IsPresent[Variable][Device]) {
      Model[Variable][Device] = Model[Variable][Host];
#pragma omp target enter data nowait device(Device) depend(inout : Own[0]) map(to : Own[0 : Length])
    } else {
      Model[Variable][Host] = Model[Variable][Device];
#pragma omp target exit data nowait device(Device) depend(inout : Own[0])                          \
    map(from : Own[0 : Length])
    }
  }

  void copyThrough(int Target, int Source, int Device) {
    unsigned *To = Data[Target].data(), *From = Data[Source].data();
    auto *Buffer = static_cast<unsigned *>(omp_target_alloc(sizeof *To, Device));
    const int Initial = omp_get_initial_device();
    omp_depend_t In{}, Middle{}, Out{};
#pragma omp depobj(In) depend(in : From[0])
#pragma omp depobj(Middle) depend(inout : Buffer[0])
#pragma omp depobj(Out) depend(inout : To[0])
    omp_target_memcpy_async(Buffer, From, sizeof *To, 0, 0, Device, Initial, 2,
                            std::array{In, Middle}.data());
#pragma omp target nowait device(Device) is_device_ptr(Buffer) depend(depobj : Middle)
    ++*Buffer;
    omp_target_memcpy_async(To, Buffer, sizeof *To, 0, 0, Initial, Device, 2,
                            std::array{Middle, Out}.data());
#pragma omp task depend(depobj : Middle)
    omp_target_free(Buffer, Device);
#if _OPENMP < 202111 // For 5.2, clang takes neither form of the clause.
#pragma omp depobj(In) destroy
#pragma omp depobj(Middle) destroy
#pragma omp depobj(Out) destroy
#endif
    Model[Target][Host] = Model[Source][Host] + 1;
  }

  void addInAnyOrder(int Variable, int Device) {
    unsigned *Own = Data[Variable].data();
    const int Length = lengthOf(Variable);
    for (unsigned Term = 1; Term <= 3; ++Term) {
      modelOf(Variable, Device) += Term;
#pragma omp target nowait device(Device) depend(mutexinoutset : Own[0]) map(Own[0 : Length])
      *Own += Term;
    }
  }

  void wait(int Target, int Source, int Device) {
    unsigned *Own = Data[Target].data();
    const int Length = lengthOf(Target);
    unsigned Seen = 0;
    switch (below(3)) {
    case 0: {
#pragma omp taskwait depend(in : Own[0])
      break;
    }
    case 1: {
#pragma omp taskgroup
      addRegion(Target, Source, Device, true);
      break;
    }
    default:
#pragma omp target device(Device) depend(in : Own[0]) map(to : Own[0 : Length]) map(from : Seen)
      Seen = *Own;
      EXPECT_EQ(Seen, modelOf(Target, Device), "seed %u, a region that waits", Seed);
    }
    EXPECT_EQ(*Own, Model[Target][Host], "seed %u, after a wait", Seed);
  }

  const unsigned Seed;
  std::mt19937 Dice;
  std::array<std::vector<unsigned>, Variables> Data;
  std::array<std::array<unsigned, Devices + 1>, Variables> Model{};
  std::array<std::array<bool, Devices>, Variables> IsPresent{};
};

void runGraph(unsigned Seed) { Graph(Seed).run(); }

} // namespace

int main(int Count, char **Words) {
  targetIsGpu();
  unsigned Seed = 100 * strtoul(Words[Count - 1], nullptr, 10);
  runGraph(Seed++);
  for (int Round = 0; Round < 2; ++Round) {
    std::thread Passing(runGraph, Seed++);
    std::future<void> Other = std::async(std::launch::async, runGraph, Seed++);
    runGraph(Seed++);
    Passing.join();
    Other.get();
  }
#pragma omp task
  runGraph(Seed);
#pragma omp parallel num_threads(3)
  {
    runGraph(Seed + 1 + omp_get_thread_num());
#pragma omp single
    runGraph(Seed + 4);
#pragma omp task
    runGraph(Seed + 5 + omp_get_thread_num());
    // With a tool, libomp cannot wait for dependences in a task that it runs at the region's end.
#pragma omp barrier
  }
}
