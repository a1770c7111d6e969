// The bundle records this launch on the card, so that the simulator can replay what hardware did.
#include <stdlib.h>

enum { Cells = 4096 };

struct Mesh {
  long *Old, *New;
};

int main(void) {
  static long Old[Cells], New[Cells];
  struct Mesh M = {Old, New};
  long Sum = 0;
  for (int I = 0; I < Cells; ++I)
    Old[I] = I;
#pragma omp target teams distribute parallel for map(M, M.Old[0 : Cells], M.New[0 : Cells])        \
    reduction(+ : Sum)
  for (int I = 1; I < Cells; ++I)
    Sum += M.New[I] = M.Old[I] - M.Old[I - 1];
  return Sum == Cells - 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
