// usage: section_costs CASE THREADS REPEATS
#include "../../Inputs/expect.h"

#include <string.h>

enum { Rows = 300, Columns = 40 };
static double Grid[Rows][Columns], Apart[Rows][Columns];

int main(int Count, char **Arguments) {
#pragma omp target enter data map(alloc : Grid)
  for (long Left = strtol(Arguments[Count - 1], NULL, 10); Left > 0; --Left) {
    if (strcmp(Arguments[1], "column-to") == 0) {
      UPDATE(to(Grid[:][3]))
    } else if (strcmp(Arguments[1], "column-from") == 0) {
#pragma omp target update from(Grid[1 : Rows / 2 : 2][0 : Count])
    } else if (strcmp(Arguments[1], "elements") == 0) {
#pragma omp target update to(iterator(Row = 0 : Rows) : Grid[Row][1])
    } else {
#pragma omp target enter data map(iterator(Row = 0 : 20), to : Apart[Row][0 : 32])
#pragma omp target exit data map(iterator(Row = 0 : 20), release : Apart[Row][0 : 32])
    }
  }
}
