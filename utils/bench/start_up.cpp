// Prints the milliseconds that the first launch takes, in a program of FERRY_KERNELS kernels.
#include <cstdio>
#include <omp.h>
#include <utility>

#ifndef FERRY_KERNELS
#define FERRY_KERNELS 2
#endif

namespace {

template <int Number> void step(double *Cells, int Side) {
#pragma omp target teams distribute parallel for simd collapse(2) map(Cells[0 : Side * Side])
  for (int Row = 0; Row < Side; ++Row)
    for (int Column = 0; Column < Side; ++Column)
      Cells[Row * Side + Column] = Cells[Row * Side + Column] * Number + Column;
}

template <int... Numbers>
void runOne(int Chosen, double *Cells, std::integer_sequence<int, Numbers...>) {
  ((Chosen == Numbers ? step<Numbers>(Cells, 4) : void()), ...);
}

} // namespace

int main(int Count, char **) {
  double Cells[16] = {};
  const double Start = omp_get_wtime();
  runOne(Count, Cells, std::make_integer_sequence<int, FERRY_KERNELS>());
  std::printf("ms=%.2f\n", (omp_get_wtime() - Start) * 1e3);
  return Cells[15] != 3;
}
