// The profile has short names and the costliest first, and gives no advice on what costs little.
// REQUIRES: lazy, !check, !sanitized
// RUN: %compile-cxx -O2 -g %s -o %t
// RUN: %ferry run --simulate %arch --profile -- %t 2>&1 | FileCheck %s --implicit-check-not='In cheap'
// CHECK: share launches
// CHECK-NEXT: {{99\.[0-9]|100\.0}}% 1 {{.*}} solver::costly, line
// CHECK-NEXT: 0.{{[0-9]}}% 1 {{.*}} cheap, line
// CHECK: In solver::costly, line
// CHECK-NEXT: scattered
#include <vector>

namespace solver {

template <typename T> void costly(std::vector<T> &Cells, int Side) {
  T *Data = Cells.data();
#pragma omp target teams distribute parallel for map(Data[0 : Side * Side])
  for (int I = 0; I < Side * Side; ++I)
    Data[I % Side * Side + I / Side] += 1;
}

} // namespace solver

static void cheap(double *Data) {
#pragma omp target teams distribute parallel for map(Data[0 : 4096])
  for (long I = 0; I < 64; ++I)
    Data[I * 64] += 1;
}

int main() {
  std::vector<double> Cells(512UL * 512);
  cheap(Cells.data());
  solver::costly(Cells, 512);
}
