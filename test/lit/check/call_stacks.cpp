// A report has the line of the access and of each call around it, whether or not those are inlined.
// RUN: %compile-cxx -O0 -g %s -o %t && not %check %t 2>&1 | FileCheck %s
// RUN: %compile-cxx -O2 -g %s -o %t && not %check %t 2>&1 | FileCheck %s
// RUN: %compile-cxx -O2 -g -DAPART %s -o %t && not %check %t 2>&1 | FileCheck %s
namespace grid {

struct View {
  const double *Data;
  // CHECK: call_stacks.cpp:[[@LINE+2]]: illegal read of 8 bytes: {{.*}} past the end of 'In'
  // CHECK-NEXT: #0 grid::View::at(int) const at {{.*}}call_stacks.cpp:[[@LINE+1]]
  [[nodiscard]] double at(int Index) const { return Data[Index]; }
};

#ifdef APART
[[gnu::noinline]]
#endif
double above(View Cells, int Index) {
  // CHECK-NEXT: #1 grid::above(grid::View, int) at {{.*}}call_stacks.cpp:[[@LINE+1]]
  return Cells.at(Index + 1) * 2;
}

} // namespace grid

int main() {
  double In[64] = {}, Out[64];
#pragma omp target teams distribute parallel for map(to : In) map(from : Out)
  for (int I = 0; I < 64; ++I) {
    const grid::View Cells{In};
    const double Near = Cells.at(I / 2);
    // CHECK-NEXT: #2 target region in main at {{.*}}call_stacks.cpp:[[@LINE+1]]
    const double Far = grid::above(Cells, I);
    Out[I] = Near + Far;
  }
  // CHECK-NEXT: summary: 1 error (memory 1)
}
