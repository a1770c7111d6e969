// usage: PROGRAM chain|diamonds|independent
// Graphs of deferred regions on present data, behind a kernel that lasts until all have been met.
#include "gate.h"

#include <unistd.h>

enum { Links = 100, Chains = 4 };
static long Cells[Chains][8] = {{1000}};

static void step(long *To, const long *From, const long *Also) {
#pragma omp target nowait depend(inout : To[0]) depend(in : From[0], Also[0])
  *To = (*To + *From + *Also) % 997;
}

static const char *Shape;

static void graph(int *Go) {
  long *A = Cells[0], *B = Cells[1], *C = Cells[2];
#pragma omp target nowait is_device_ptr(Go) depend(out : A[0])
  SPIN_UNTIL(Go)
  for (int Link = 0; Link < Links; ++Link) {
    if (!strcmp(Shape, "chain")) {
      step(A, A, A);
    } else if (!strcmp(Shape, "independent")) {
      step(Cells[Link % Chains], Cells[Link % Chains], Cells[Link % Chains]);
    } else if (Link < 4) {
      step(B, A, A), step(C, A, A), step(A, B, C);
    }
  }
  // Long enough for a worker to fill the driver's queue.
  usleep(200000);
  RAISE(Go);
#pragma omp taskwait
}

int main(int Count, char **Words) {
  Shape = Words[Count - 1];
#pragma omp target data map(Cells)
  runWarm(graph);
  EXPECT(Cells[0][0] != 1000, "the regions ran");
}
