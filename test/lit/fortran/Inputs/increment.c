#pragma omp declare target
int incremented(int Value) { return Value + 1; }
#pragma omp end declare target

int sumOnDevice(const int *Values, int Count) {
  int Sum = 0;
#pragma omp target teams distribute parallel for map(to : Values[ : Count]) reduction(+ : Sum)
  for (int I = 0; I < Count; ++I)
    Sum += Values[I];
  return Sum;
}
