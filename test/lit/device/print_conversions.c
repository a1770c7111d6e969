// A kernel's printf and its relatives write what the host's do.
// UNSUPPORTED: eager
// RUN: %compile -O0 %s -o %t && %run %t > %t.device 2>&1 && %run %t host > %t.host 2>&1
// RUN: diff %t.host %t.device && grep -c . %t.device | grep -x 13
// RUN: %compile -O2 %s -o %t && %run %t > %t.device 2>&1 && diff %t.host %t.device
#include "../Inputs/expect.h"

static void printList(const char *Format, ...) {
  va_list Arguments;
  va_start(Arguments, Format);
  vprintf(Format, Arguments);
  va_end(Arguments);
}

static void printAll(const char *Mapped) {
  char OnStack[] = "stack";
  printf("no conversion, 100%%\n");
  printf("%d %i %u %o %x %X %c|%hd %hhu\n", -1, 2, 3000000000U, 8, 255, 255, 'c', (short)-5,
         (unsigned char)200);
  printf("%d %ld %d %lld %llu %lx\n", 1, -(1L << 40), 2, -(1LL << 62), ~0ULL, 1UL << 36);
  printf("%f %d %e %E %g %G %a %lf\n", 1.5F, 7, 1e-300, 2.5, 1e10, 1e-10, 0.75, -0.0);
  printf("[%5d] [%-5d] [%05d] [%+d] [% d] [%#x] [%8.3f]\n", 1, 2, 3, 4, 5, 6, 3.14159);
  printf("[%s] [%s] [%s] [%s] [%8s] [%.2s]\n", "constant", OnStack, Mapped, "", "pad", "cut");
  printf("%p\n", (void *)0x1234);
  printf("a line ");
  printf("in %s\n", "pieces");
  puts("100% of a line");
  fputs("%d ", stdout);
  putchar('a');
  putc('b', stdout);
  fputc('\n', stdout);
  printList("%d %g %c %s\n", 1, 2.5, '3', OnStack);
  fprintf(stdout, "%c %ld %d %g\n", '1', 1L << 40, 3, 4.5F);
  fflush(stdout);
  // A GPU has only the standard output.
  fprintf(stderr, "%s\n", "an error");
}

int main(int Argc, char **Argv) {
  (void)Argv;
  char Mapped[700] = {0};
  for (int I = 0; I < COUNT_OF(Mapped) - 1; ++I)
    Mapped[I] = (char)('a' + I % 26);
  targetIsGpu();
#pragma omp target map(to : Mapped) if (Argc == 1)
  printAll(Mapped);
}
