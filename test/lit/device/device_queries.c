// A GPU's routines report the device, the league and the time.
// REQUIRES: gpu
// RUN: %compile -O2 %s -o %t && %run %t
// RUN: %compile -O0 -fopenmp-version=45 %s -o %t && %run %t
#include "../Inputs/expect.h"

enum { Teams = 5, Threads = 48 };

struct Answers {
  int Initial, Device, Devices, InitialDevice, Team, Teams, Limit, MaxActiveLevels;
  double Start, End, Tick;
};

int main(void) {
  const int Devices = omp_get_num_devices();
  // A machine's other GPUs may be of architectures that the program was not built for.
  const int Usable = getenv("FERRY_SIMULATE") ? Devices : 1;
  for (int Device = 0; Device < Usable; ++Device) {
    struct Answers All[Teams];
#pragma omp target teams device(Device) num_teams(Teams) thread_limit(Threads) map(from : All)
#pragma omp parallel
#pragma omp master
    {
      const double Start = omp_get_wtime();
      All[omp_get_team_num()] = (struct Answers){omp_is_initial_device(),
                                                 omp_get_device_num(),
                                                 omp_get_num_devices(),
                                                 omp_get_initial_device(),
                                                 omp_get_team_num(),
                                                 omp_get_num_teams(),
                                                 omp_get_thread_limit(),
                                                 omp_get_max_active_levels(),
                                                 Start,
                                                 omp_get_wtime(),
                                                 omp_get_wtick()};
    }
    for (int T = 0; T < Teams; ++T) {
      EXPECT_EQ(All[T].Initial, 0, "device %d", Device);
      EXPECT_EQ(All[T].Device, Device, "device %d", Device);
      EXPECT_EQ(All[T].Devices, Devices, "device %d", Device);
      EXPECT_EQ(All[T].InitialDevice, omp_get_initial_device(), "device %d", Device);
      EXPECT_EQ(All[T].Team, T, "device %d", Device);
      EXPECT_EQ(All[T].Teams, Teams, "device %d", Device);
      EXPECT_EQ(All[T].Limit, Threads, "device %d", Device);
      EXPECT_EQ(All[T].MaxActiveLevels, 1, "device %d", Device);
      EXPECT(All[T].Start > 0 && All[T].End >= All[T].Start && All[T].Tick > 0, "the clock");
    }
  }
}
