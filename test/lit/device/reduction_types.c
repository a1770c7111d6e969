// A reduction takes any size and alignment, on each construct, and beside other list items.
// UNSUPPORTED: eager
// RUN: %compile -O0 %s -o %t && %run %t
// RUN: %compile -O2 -g %s -o %t && %run %t
//
// No GPU has `long double`, which is refused.
// RUN: %if gpu %{ not %compile -DEXTENDED -c %s -o %t.o 2>&1 | FileCheck %s %}
// RUN: %if host %{ %compile -DEXTENDED %s -o %t && %run %t %}
#include "../Inputs/expect.h"

#include <complex.h>
#include <stdint.h>

#undef I
#define Quarter _Complex_I

enum { Count = 333 };

#define BYTES(Name, Size, ...)                                                                     \
  typedef struct __attribute__((__VA_ARGS__)) {                                                    \
    unsigned char At[Size];                                                                        \
  } Name;                                                                                          \
  static void add##Name(Name *To, const Name *From) {                                              \
    for (int I = 0; I < (Size); ++I)                                                               \
      To->At[I] += From->At[I] + (uintptr_t)escape(To) % _Alignof(Name) +                          \
                   (uintptr_t)escape((void *)From) % _Alignof(Name);                               \
  }                                                                                                \
  PRAGMA(omp declare reduction(+ : Name : add##Name(&omp_out, &omp_in)))

BYTES(Three, 3)
BYTES(Seven, 7)
BYTES(Ten, 10, aligned(2))
BYTES(Long, 277)
BYTES(Aligned, 40, aligned(64))

typedef struct __attribute__((packed)) {
  char Tag;
  double Value;
  short Where;
} Least;
#pragma omp declare reduction(least:Least : omp_out =                                              \
                                  omp_in.Value < omp_out.Value ? omp_in : omp_out)                 \
    initializer(omp_priv = {0, 1e9, -1})

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EACH_STRUCT(Do) Do(A) Do(B) Do(C) Do(D)
#define ADD(Name) Name.At[I % COUNT_OF(Name.At)] += I, Name.At[COUNT_OF(Name.At) - 1] += 1;
#define COMPARE(Name)                                                                              \
  for (int I = 0; I < COUNT_OF(Name.At); ++I)                                                      \
    EXPECT_EQ(Name.At[I], Serial##Name.At[I], "byte %d, %s", I, Case);
// NOLINTEND(bugprone-macro-parentheses)
#define ADD_SERIAL(Name) ADD(Serial##Name)
#define ITEMS reduction(+ : Flag, A, B, C, D, Odd) reduction(least : Best) reduction(* : Turn, Wide)
#define MAPPED map(Flag, A, B, C, D, Odd, Best, Turn, Wide)

#define CHECK(...)                                                                                 \
  {                                                                                                \
    const char *Case = #__VA_ARGS__;                                                               \
    char Flag = 1;                                                                                 \
    Three A = {0}, SerialA = {0};                                                                  \
    Seven B = {0}, SerialB = {0};                                                                  \
    Ten C = {0}, SerialC = {0};                                                                    \
    Aligned D = {0}, SerialD = {0};                                                                \
    short Odd[3] = {0};                                                                            \
    Least Best = {0, 1e9, -1};                                                                     \
    float complex Turn = 1;                                                                        \
    double complex Wide = 2;                                                                       \
    __VA_ARGS__                                                                                    \
    for (int I = 0; I < Count; ++I) {                                                              \
      EACH_STRUCT(ADD)                                                                             \
      Flag += I == 70;                                                                             \
      ++Odd[I % 3];                                                                                \
      if (abs(I - 171) < Best.Value)                                                               \
        Best = (Least){'x', abs(I - 171), I};                                                      \
      Turn *= Quarter, Wide *= -Quarter;                                                           \
    }                                                                                              \
    for (int I = 0; I < Count; ++I) {                                                              \
      EACH_STRUCT(ADD_SERIAL)                                                                      \
    }                                                                                              \
    EACH_STRUCT(COMPARE)                                                                           \
    EXPECT(Flag == 2 && Odd[0] == Count / 3 && Odd[2] == Count / 3, "%s", Case);                   \
    EXPECT(Best.Tag == 'x' && Best.Where == 171, "%s", Case);                                      \
    EXPECT(Turn == Quarter && Wide == -2 * Quarter, "%s", Case);                                   \
  }

// clang-format off
static void smallItems(void) {
  CHECK(PRAGMA(omp target teams distribute parallel for num_teams(2) ITEMS))
  CHECK(PRAGMA(omp target teams distribute num_teams(2) ITEMS))
  CHECK(PRAGMA(omp target parallel for num_threads(77) ITEMS))
  CHECK(PRAGMA(omp target MAPPED) PRAGMA(omp parallel num_threads(70)) PRAGMA(omp for ITEMS))
}
// clang-format on

static void largeItems(void) {
  Long Bytes = {0};
  __int128 Huge = 0;
  int Table[301] = {0};
  _Float16 Half = 0;
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(70)                     \
    reduction(+ : Bytes, Huge, Table, Half)
  for (int I = 0; I < 277; ++I)
    Bytes.At[I] += I, Huge += ((__int128)1 << 80) + 1, Table[300 - I] += I, Half += 1;
  for (int I = 0; I < 277; ++I)
    EXPECT(Bytes.At[I] == I % 256 && Table[300 - I] == I, "element %d", I);
  EXPECT(Huge == ((__int128)277 << 80) + 277 && Half == 277, "the wide and the narrow sum");
}

int main(void) {
  smallItems();
  largeItems();
#ifdef EXTENDED
  long double Extended = 0;
  // CHECK: reduction_types.c:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}}'long double'
#pragma omp target parallel for reduction(+ : Extended)
  for (int I = 0; I < Count; ++I)
    Extended += 1;
  EXPECT(Extended == Count, "the extended sum");
#endif
}
