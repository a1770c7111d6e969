// Small, large and shared data, a reduction, a deferred region and the routines, from two threads
// at the end. It prints "right" and exits 0, or exits 3 if a routine has said that it failed.
#include "../../Inputs/expect.h"

enum { Large = 600000 };
static int Field[Large], Table[4] = {1, 2, 3, 4};

int main(void) {
  int Small[2] = {5, 6}, Sum = 0, Back[2] = {0};
  Field[Large - 1] = 7;
#pragma omp target data map(tofrom : Field)
  {
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(2) reduction(+ : Sum)   \
    map(to : Small)
    for (int I = 0; I < 2; ++I)
      Sum += Small[I];
    // From here on only the device has the current value.
#pragma omp target nowait
    ++Field[Large - 1];
#pragma omp taskwait
#pragma omp parallel num_threads(2)
    {
      const int Self = omp_get_thread_num();
#pragma omp target map(to : Table)
      Field[Self] = Field[Large - 1] + Table[Self];
    }
  }
  EXPECT(Sum == 11 && Field[Large - 1] == 8 && Field[0] == 9 && Field[1] == 10, "the regions");

  const int Host = omp_get_initial_device();
  void *Memory = omp_target_alloc(1 << 20, 0);
  const int Failed = !Memory || omp_target_memcpy(Memory, Small, sizeof Small, 0, 0, 0, Host) ||
                     omp_target_memcpy(Back, Memory, sizeof Back, 0, 0, Host, 0);
  omp_target_free(Memory, 0);
  if (Failed)
    return 3;
  EXPECT(Back[0] == 5 && Back[1] == 6, "the routines");
  puts("right");
}
