// A matrix product that fetches later tiles into shared memory while it multiplies the present one,
// beside the same kernel with plain copies.
//
//   ferry-c++ -std=c++20 -O2 --offload-arch=sm_90 tiled_product.cpp -o tiled_product
//   ./tiled_product [SIDE [TIMED-RUNS]]
//
// The entries are small whole numbers, so every sum is exact and the CPU must agree.
#include <ferry/async_copy.h>
#include <omp.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

enum : int { Tile = 16, Cells = Tile * Tile, Stages = 3 };

#pragma omp begin declare target

struct Stage {
  float Left[Cells], Right[Cells];
};

template <bool Asynchronous> void copy(float &To, const float &From) {
  if constexpr (Asynchronous)
    ferry_async_copy(&To, &From, sizeof To);
  else
    To = From;
}

/// All of a team's threads call this, and each has cells of its own. Neighbouring threads have
/// neighbouring cells, which is what AMD's hardware needs.
template <bool Asynchronous>
void multiplyTile(const float *Rows, const float *Columns, float *Result, int Side, Stage *Ring) {
  const int Self = omp_get_thread_num(), Threads = omp_get_num_threads(), Steps = Side / Tile;
  auto Fetch = [&](int Step) {
    for (int Cell = Self; Step < Steps && Cell < Cells; Cell += Threads) {
      const int Row = Cell / Tile, Column = Cell % Tile;
      Stage &Into = Ring[Step % Stages];
      copy<Asynchronous>(Into.Left[Cell], Rows[Row * Side + Step * Tile + Column]);
      copy<Asynchronous>(Into.Right[Cell], Columns[(Step * Tile + Row) * Side + Column]);
    }
    // Past the last tile the groups are empty, which keeps the count of the wait right.
    if constexpr (Asynchronous)
      ferry_async_mark();
  };

  // With fewer threads than cells, as on a CPU, the team makes several passes.
  for (int First = 0; First < Cells; First += Threads) {
    const int Own = std::min(First + Self, Cells - 1), Row = Own / Tile, Column = Own % Tile;
    float Sum = 0;
    Fetch(0);
    Fetch(1);
    for (int Step = 0; Step < Steps; ++Step) {
      if constexpr (Asynchronous)
        ferry_async_wait(1);
#pragma omp barrier
      Fetch(Step + 2); // Its stage was last read before that barrier.
      const Stage &Now = Ring[Step % Stages];
      for (int Inner = 0; Inner < Tile; ++Inner)
        Sum += Now.Left[Row * Tile + Inner] * Now.Right[Inner * Tile + Column];
    }
    if (First + Self < Cells)
      Result[Row * Side + Column] = Sum;
#pragma omp barrier
  }
}

#pragma omp end declare target

template <bool Asynchronous>
void multiply(const float *Left, const float *Right, float *Result, int Side) {
  const int Tiles = Side / Tile;
#pragma omp target teams distribute num_teams(Tiles *Tiles) thread_limit(Cells)
  for (int Index = 0; Index < Tiles * Tiles; ++Index) {
    Stage Ring[Stages]; // A team's variable, which a GPU keeps in shared memory.
    const int Top = Index / Tiles * Tile, Edge = Index % Tiles * Tile;
#pragma omp parallel
    multiplyTile<Asynchronous>(Left + Top * Side, Right + Edge, Result + Top * Side + Edge, Side,
                               Ring);
  }
}

/// Multiplies both sides by one vector, which takes far less time than a product on the CPU.
bool isProduct(const float *Left, const float *Right, const float *Result, int Side) {
  auto Times = [Side](const float *Matrix, const std::vector<double> &Vector) {
    std::vector<double> Product(Side);
    for (int Cell = 0; Cell < Side * Side; ++Cell)
      Product[Cell / Side] += Matrix[Cell] * Vector[Cell % Side];
    return Product;
  };
  std::vector<double> Probe(Side);
  for (int Index = 0; Index < Side; ++Index)
    Probe[Index] = 1 + Index * 37 % 101;
  return Times(Result, Probe) == Times(Left, Times(Right, Probe));
}

/// Gives the best of the timed runs in seconds, and ends the program if the product is wrong.
template <bool Asynchronous>
double measure(const float *Left, const float *Right, int Side, int Runs) {
  std::vector<float> Storage(Side * Side);
  float *Result = Storage.data();
  double Best = 1e9;
#pragma omp target data map(to : Left[ : Side * Side], Right[ : Side * Side])                      \
    map(from : Result[ : Side * Side])
  for (int Run = 0; Run <= Runs; ++Run) {
    const double Start = omp_get_wtime();
    multiply<Asynchronous>(Left, Right, Result, Side);
    Best = std::min(Best, omp_get_wtime() - Start);
  }
  if (!isProduct(Left, Right, Result, Side)) {
    std::fprintf(stderr, "the product with %s copies is wrong\n",
                 Asynchronous ? "asynchronous" : "plain");
    std::exit(1);
  }
  return Best;
}

} // namespace

int main(int Count, char **Words) {
  const long Side = Count > 1 ? std::strtol(Words[1], nullptr, 10) : 64;
  const long Runs = Count > 2 ? std::strtol(Words[2], nullptr, 10) : 0;
  if (Side < Tile || Side > 16384 || Side % Tile || Runs < 0 || Count > 3) {
    std::fprintf(stderr, "usage: %s [SIDE [TIMED-RUNS]], with SIDE a multiple of %d up to 16384\n",
                 Words[0], Tile);
    return 2;
  }
  std::vector<float> Left(Side * Side), Right(Side * Side);
  for (long Cell = 0; Cell < Side * Side; ++Cell) {
    Left[Cell] = static_cast<float>(Cell * 7 % 11 - 5);
    Right[Cell] = static_cast<float>(Cell * 5 % 13 - 6);
  }
  const double Plain = measure<false>(Left.data(), Right.data(), Side, Runs);
  const double Overlapped = measure<true>(Left.data(), Right.data(), Side, Runs);
  std::printf("both %ld x %ld products match the CPU\n", Side, Side);
  if (Runs)
    std::printf("plain copies %.3f ms, asynchronous copies %.3f ms, ratio %.2f\n", Plain * 1e3,
                Overlapped * 1e3, Plain / Overlapped);
}
