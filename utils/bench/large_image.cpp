// A library with one region and much device code. Each -DSEED gives other code of the same size.
#include <utility>

#ifndef SEED
#define SEED 0
#endif

namespace {

#ifdef __NVPTX__
enum : int { Stages = 64 };
#else
enum : int { Stages = 1 }; // The host's version never runs, and would double the build's time.
#endif
enum : int { Terms = 48, Values = 64 };

#pragma omp begin declare target
template <int Stage, int... Term>
[[gnu::noinline]] void mix(double *Data, std::integer_sequence<int, Term...>) {
  ((Data[(Stage + Term) % Values] = Data[Term] > Stage + SEED
                                        ? Data[(Stage * Term + SEED) % Values] / (Term + 3)
                                        : Data[(7 * Term + Stage) % Values] * Stage + SEED),
   ...);
}

template <int... Stage> void mixAll(double *Data, std::integer_sequence<int, Stage...>) {
  (mix<Stage>(Data, std::make_integer_sequence<int, Terms>()), ...);
}
#pragma omp end declare target

} // namespace

extern "C" void launch() {
  double Data[Values] = {};
#pragma omp target map(Data)
  mixAll(Data, std::make_integer_sequence<int, Stages>());
}
