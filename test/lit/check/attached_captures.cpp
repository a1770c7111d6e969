// The threads of a region do not race on the references that its lambda has captured.
// RUN: %compile-cxx -O0 -g %s -o %t && %check --strict %t
// RUN: %compile-cxx -O2 -g %s -o %t && %check --strict %t

struct Counter {
  int Hits[64] = {};

  void count() {
    const auto Hit = [this](int I) { ++Hits[I]; };
#pragma omp target parallel for map(this[ : 1])
    for (int I = 0; I < 64; ++I)
      Hit(I);
  }
};

int main() {
  int Out[64] = {}, Step = 3;
  const auto Add = [&](int I) { Out[I] += Step; };
#pragma omp target teams distribute parallel for
  for (int I = 0; I < 64; ++I)
    Add(I);
#pragma omp target teams distribute parallel for firstprivate(Add) map(Out)
  for (int I = 0; I < 64; ++I)
    Add(I);
  // A closure that the region makes itself is left alone.
  int *Through = Out;
#pragma omp target teams distribute parallel for map(Through[ : 64])
  for (int I = 0; I < 64; ++I) {
    const auto Own = [&] { Through[I] += Step; };
    Own();
  }
  const auto Indirect = [&](int I) { Through[I] += Step; };
#pragma omp target teams distribute parallel for map(Through[ : 64]) firstprivate(Step)
  for (int I = 0; I < 64; ++I)
    Indirect(I);
  Counter Object;
  Object.count();
  return Out[63] != 12 || Object.Hits[63] != 1;
}
