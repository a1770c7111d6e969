// Unwritten bytes that are only copied, or loaded and not used, are no error at any level.
// RUN: %compile -O0 -g %s -o %t && %check --strict %t
// RUN: %compile -O3 -g %s -o %t && %check --strict %t

enum { N = 64 };

struct Padded {
  char Tag;
  double Value;
  unsigned Low : 3, High : 5;
};

int main(void) {
  struct Padded Made[N], Copied[N];
  int Sparse[N], Chosen[N];
#pragma omp target data map(alloc : Made, Sparse) map(from : Copied, Chosen)
  {
#pragma omp target teams distribute parallel for
    for (int I = 0; I < N; ++I) {
      Made[I].Value = I;
      Made[I].High = I % 32;
      if (I % 2)
        Sparse[I] = I;
    }
#pragma omp target teams distribute parallel for
    for (int I = 0; I < N; ++I) {
      Copied[I] = Made[I];
      Copied[I].Tag = (char)(Made[I].High + 1);
      const int Early = Sparse[I];
      Chosen[I] = I % 2 ? Early : -1;
    }
  }
  for (int I = 0; I < N; ++I)
    if (Copied[I].Value != I || Copied[I].Tag != I % 32 + 1 || Chosen[I] != (I % 2 ? I : -1))
      return 1;
}
