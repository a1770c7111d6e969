// Prints where its region ran, and how many devices there are.
#include "../../Inputs/expect.h"

int main(void) {
  static const char *const Names[] = {"the host", "the host device", "a GPU"};
  enum Processor Where = HostFallback;
#pragma omp target map(from : Where)
  Where = currentProcessor();
  printf("ran on %s; %d devices\n", Names[Where], omp_get_num_devices());
}
