// For a host that gives kernels no heap and no print ring.
#include "../../Inputs/expect.h"

int main(void) {
  int Printed = 0, Allocated = -1;
#pragma omp target map(from : Printed, Allocated)
  {
    Printed = printf("lost\n");
    void *Block = malloc(16);
    Allocated = Block != NULL;
    free(Block);
  }
  EXPECT_EQ(Printed, -1, "printf");
  EXPECT_EQ(Allocated, 0, "malloc");
}
