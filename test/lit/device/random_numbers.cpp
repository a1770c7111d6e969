// The engines and distributions of <random> give in a kernel what they give on the host.
// UNSUPPORTED: eager, check, amd && !rocm-libs
// RUN: %compile-cxx -O0 %s -o %t && %run %t
// RUN: %compile-cxx -O2 -std=c++17 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <random>

struct Draws {
  void add(double Value) { Values[Count++] = Value; }
  double Values[100];
  int Count = 0;
};

template <typename Engine> static void drawExact(Draws &Out, unsigned Seed) {
  Engine Source(Seed);
  Out.add(double(Source()));
  Out.add(std::generate_canonical<double, 53>(Source));
  Out.add(std::generate_canonical<float, 24>(Source));
  Out.add(std::generate_canonical<double, 10>(Source));
  Out.add(std::uniform_int_distribution<long>(-5, 1000)(Source));
}

static void drawExact(Draws &Out, unsigned Seed) {
  drawExact<std::minstd_rand>(Out, Seed);
  drawExact<std::mt19937>(Out, Seed);
  drawExact<std::mt19937_64>(Out, Seed);
  drawExact<std::ranlux24>(Out, Seed);
  drawExact<std::ranlux48>(Out, Seed);
  drawExact<std::knuth_b>(Out, Seed);
  drawExact<std::independent_bits_engine<std::minstd_rand0, 40, unsigned long>>(Out, Seed);
  drawExact<std::independent_bits_engine<std::minstd_rand0, 53, unsigned long>>(Out, Seed);
}

/// These use the device's own mathematics.
static void drawClose(Draws &Out, unsigned Seed) {
  std::seed_seq Seeds{Seed, 2U};
  std::mt19937 Source(Seeds);
  const auto Add = [&](auto... Each) { (Out.add(double(Each(Source))), ...); };
  const double Edges[] = {0, 1, 3}, Weights[] = {1, 2, 1};
  Add(std::uniform_real_distribution<>(1, 3), std::bernoulli_distribution(0.4),
      std::binomial_distribution<>(100, 0.3), std::negative_binomial_distribution<>(3, 0.5),
      std::geometric_distribution<>(0.1), std::poisson_distribution<>(2),
      std::poisson_distribution<>(40), std::exponential_distribution<>(2),
      std::gamma_distribution<>(0.5, 2), std::weibull_distribution<>(2, 3),
      std::extreme_value_distribution<>(), std::normal_distribution<>(5, 2),
      std::normal_distribution<float>(5, 2), std::lognormal_distribution<>(),
      std::chi_squared_distribution<>(3), std::cauchy_distribution<>(),
      std::fisher_f_distribution<>(3, 4), std::student_t_distribution<>(5),
      std::discrete_distribution<>{1, 5, 2},
      std::piecewise_constant_distribution<>(Edges, Edges + 3, Weights),
      std::piecewise_linear_distribution<>(Edges, Edges + 3, Weights));
}

int main() {
  targetIsGpu();
  constexpr int Seeds = 8;
  Draws Exact[Seeds], Close[Seeds];
#pragma omp target teams distribute parallel for map(Exact, Close)
  for (int Seed = 0; Seed < Seeds; ++Seed) {
    drawExact(Exact[Seed], Seed + 1);
    drawClose(Close[Seed], Seed + 1);
  }
  for (int Seed = 0; Seed < Seeds; ++Seed) {
    Draws Same, Near;
    drawExact(Same, Seed + 1);
    drawClose(Near, Seed + 1);
    for (int I = 0; I < Same.Count; ++I)
      EXPECT(Exact[Seed].Values[I] == Same.Values[I], "seed %d, draw %d", Seed, I);
    for (int I = 0; I < Near.Count; ++I)
      EXPECT(std::abs(Close[Seed].Values[I] - Near.Values[I]) < 1e-5, "seed %d, draw %d", Seed, I);
  }
}
