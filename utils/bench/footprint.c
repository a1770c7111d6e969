// usage: footprint [MAPPINGS]
// Runs one region. Prints the peak of its memory, and what each mapping adds beyond its data.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RowBytes = 128 };

/// getrusage would count the memory of the process that started this one.
static long peakKib(void) {
  char Line[256] = "";
  FILE *Status = fopen("/proc/self/status", "r");
  while (Status && fgets(Line, sizeof Line, Status) && strncmp(Line, "VmHWM:", 6) != 0) {
  }
  if (Status)
    fclose(Status);
  return strtol(Line + 6, NULL, 10);
}

int main(int Argc, char **Argv) {
  int OnHost = 1;
#pragma omp target map(from : OnHost)
  OnHost = omp_is_initial_device();
  const long Start = peakKib(), Count = Argc > 1 ? strtol(Argv[1], NULL, 10) : 0;
  printf("kib=%ld\n", Start);
  if (Count < 1)
    return OnHost;

  char *Rows = malloc(Count * RowBytes);
  for (char *Row = Rows; Row < Rows + Count * RowBytes; Row += RowBytes) {
    *Row = 1;
#pragma omp target enter data map(to : Row[0 : RowBytes])
  }
  // The host device's copy of a row is in this process too.
  printf("bytes=%ld\n", (peakKib() - Start) * 1024 / Count - 2 * RowBytes);
  return OnHost;
}
