// Heat flows along a ring. Each MPI rank keeps its stretch on a GPU, and trades only its ends.
//
//   ferry-cc -O2 --jit heat.c $(mpicc --showme:compile) $(mpicc --showme:link) -o heat
//   FERRY_SPREAD_RANKS=on mpirun -n 4 ./heat
//
// The program names no GPU and no architecture. The setting gives each of a node's ranks the next
// GPU as its device 0, and the ranks compile the kernel once between them. All arithmetic is on
// integers, so the CPU must agree exactly.
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { Cells = 512, Steps = 20 };

static long initialHeat(long Cell) { return Cell * 7919 % 1000 * 1000; }

#pragma omp begin declare target
static long relax(long Left, long Own, long Right) { return (Left + 2 * Own + Right) / 4; }
#pragma omp end declare target

/// Cells 0 and Cells + 1 are copies of the neighbours' ends.
static void tradeEnds(long *Heat, int Rank, int Ranks) {
  const int Left = (Rank + Ranks - 1) % Ranks, Right = (Rank + 1) % Ranks;
#pragma omp target update from(Heat[1])
#pragma omp target update from(Heat[Cells])
  MPI_Sendrecv(&Heat[1], 1, MPI_LONG, Left, 0, &Heat[Cells + 1], 1, MPI_LONG, Right, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(&Heat[Cells], 1, MPI_LONG, Right, 1, &Heat[0], 1, MPI_LONG, Left, 1, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
#pragma omp target update to(Heat[0])
#pragma omp target update to(Heat[Cells + 1])
}

static void advance(const long *From, long *To) {
#pragma omp target teams distribute parallel for
  for (int Cell = 1; Cell <= Cells; ++Cell)
    To[Cell] = relax(From[Cell - 1], From[Cell], From[Cell + 1]);
}

/// What the cell holds at the end, from the cells that are near enough to matter.
static long heatOnCpu(long Cell, long AllCells) {
  long Near[2 * Steps + 1];
  for (int Index = 0; Index <= 2 * Steps; ++Index)
    Near[Index] = initialHeat((Cell - Steps + Index + AllCells) % AllCells);
  for (int Width = 2 * Steps - 1; Width > 0; Width -= 2)
    for (int Index = 0; Index < Width; ++Index)
      Near[Index] = relax(Near[Index], Near[Index + 1], Near[Index + 2]);
  return Near[0];
}

int main(int Count, char **Words) {
  int Rank = 0, Ranks = 0, Wrong = 0;
  MPI_Init(&Count, &Words);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  MPI_Comm_size(MPI_COMM_WORLD, &Ranks);
  printf("rank %d runs on %s\n", Rank, omp_get_num_devices() ? "a device" : "the host");

  long Heat[2][Cells + 2] = {{0}};
  const long First = (long)Rank * Cells;
  for (int Cell = 1; Cell <= Cells; ++Cell)
    Heat[0][Cell] = initialHeat(First + Cell - 1);
#pragma omp target data map(Heat)
  for (int Step = 0; Step < Steps; ++Step) {
    tradeEnds(Heat[Step % 2], Rank, Ranks);
    advance(Heat[Step % 2], Heat[1 - Step % 2]);
  }

  for (int Cell = 1; Cell <= Cells; ++Cell)
    Wrong += Heat[Steps % 2][Cell] != heatOnCpu(First + Cell - 1, (long)Ranks * Cells);
  MPI_Allreduce(MPI_IN_PLACE, &Wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (Rank == 0)
    printf("%d of %d cells differ from the CPU's\n", Wrong, Ranks * Cells);
  MPI_Finalize();
  return Wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
