// Runs the nests of a program of test/support/random_nests.py, or only that with the given seed.
#include "nests.h"

#include <stdio.h>
#include <stdlib.h>

#pragma omp begin declare target
DEFINE_HELPERS(, Elsewhere)
void addElsewhere(unsigned long *To, unsigned long Value) { *To += Value; }
#pragma omp end declare target

__attribute__((noinline, optnone)) long hidden(long Value) { return Value; }

static unsigned long *numbers(int Count, unsigned long State) {
  unsigned long *Made = malloc(Count * sizeof(*Made));
  for (int I = 0; I < Count; ++I)
    Made[I] = (State = State * 6364136223846793005UL + 1) >> 20;
  return Made;
}

static int agrees(const struct Nest *Each) {
  unsigned long *In = numbers(Inputs, Each->Seed);
  unsigned long *Wanted = numbers(Each->Cells, 1), *Got = numbers(Each->Cells, 1);
  Each->Serial(In, Wanted, Each->Cells);
  Each->WithDirectives(In, Got, Each->Cells);
  int Cell = 0;
  while (Cell < Each->Cells && Got[Cell] == Wanted[Cell])
    ++Cell;
  if (Cell < Each->Cells)
    printf("Out[%d] is %lu, and in serial code %lu\n", Cell, Got[Cell], Wanted[Cell]);
  free(In), free(Wanted), free(Got);
  return Cell == Each->Cells;
}

int main(int Count, char **Arguments) {
  int Ran = 0;
  for (const struct Nest *Each = Nests; Each->Cells != 0; ++Each) {
    if (Count > 1 && strtol(Arguments[1], NULL, 10) != Each->Seed)
      continue;
    if (!agrees(Each))
      return 1;
    ++Ran;
  }
  return Ran == 0;
}
