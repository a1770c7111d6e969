// Two threads each run a loop that copies `Field` in and out; `Table` stays on the device.
#include <omp.h>

enum { Count = 1000, Steps = 12 };
static double Table[Count];

static int evolve(void) {
  double Field[Count] = {0};
  for (int Step = 0; Step < Steps; ++Step) {
#pragma omp target map(tofrom : Field)
    Field[0] += Table[0];
  }
  return Field[0] == Steps;
}

int main(void) {
  int Good = 1;
  Table[0] = 1;
#pragma omp target data map(to : Table)
  {
#pragma omp parallel num_threads(2) reduction(&& : Good)
    Good = evolve();
#pragma omp target nowait
    Table[1] = 2;
#pragma omp taskwait
  }
  void *Memory = omp_target_alloc(64, 0);
  omp_target_memcpy(Memory, Table, 64, 0, 0, 0, omp_get_initial_device());
  omp_target_free(Memory, 0);
  return !Good;
}
