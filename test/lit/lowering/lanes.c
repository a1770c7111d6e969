// The `simd` and `loop` loops of sequential code use the lanes, and give what they give in order.
// RUN: %compile -O2 -g -fopenmp-version=52 -Rpass-missed=ferry %s -o %t -lm 2> %t.remarks
// RUN: FileCheck %s --implicit-check-not=remark < %t.remarks
// RUN: %run %t
// RUN: %ferry info %t | grep -A1 -e 'in reduce,' -e 'in keepOwn,' | grep -c hierarchical, | grep -x 3
#include "../Inputs/expect.h"

#include <math.h>

enum { Rows = 5, Width = 300 };
static int In[Rows][Width];

struct Summary {
  long Sum, Least, Last;
  unsigned Bits;
  double Most, Product;
};

#define SUMMARIZE(I)                                                                               \
  {                                                                                                \
    if (In[Row][I] % 3)                                                                            \
      Sum -= In[Row][I];                                                                           \
    if (In[Row][I] < Least)                                                                        \
      Least = In[Row][I];                                                                          \
    Bits ^= In[Row][I];                                                                            \
    Most = fmax(Most, In[Row][I]);                                                                 \
    Product *= (I) % 100 ? 1 : 2;                                                                  \
    Last = In[Row][I];                                                                             \
  }
#define START                                                                                      \
  long Sum = Row, Least = 400, Last = -1;                                                          \
  unsigned Bits = 9;                                                                               \
  double Most = 0, Product = 3

static void reduce(int Count) {
  struct Summary Out[Rows];
#pragma omp target teams distribute num_teams(2) map(from : Out)
  for (int Row = 0; Row < Rows; ++Row) {
    START;
#pragma omp simd reduction(+ : Sum) reduction(min : Least) reduction(^ : Bits)                     \
    reduction(max : Most) reduction(* : Product) lastprivate(Last)
    for (int I = 0; I < Count; ++I)
      SUMMARIZE(I)
    Out[Row] = (struct Summary){Sum, Least, Last, Bits, Most, Product};
  }
  for (int Row = 0; Row < Rows; ++Row) {
    START;
    for (int I = 0; I < Count; ++I)
      SUMMARIZE(I)
    const struct Summary Got = Out[Row];
    EXPECT(Got.Sum == Sum && Got.Least == Least && Got.Bits == Bits && Got.Most == Most &&
               Got.Product == Product && (Count == 0 || Got.Last == Last),
           "row %d of %d", Row, Count);
  }

  long Total = 7, Expected = 7;
#pragma omp target teams loop num_teams(2) reduction(+ : Total)
  for (int Row = 0; Row < Rows; ++Row)
#pragma omp loop reduction(+ : Total)
    for (int I = 0; I < Count; ++I)
      Total += In[Row][I];
  for (int At = 0; At < Rows * Count; ++At)
    Expected += In[At / Count][At % Count];
  EXPECT_EQ(Total, Expected, "%d columns", Count);
}

/// An array of the team's is one for all lanes, and one of the iteration's is each lane's own.
static void keepOwn(int Count) {
  static int Out[Rows][Width];
#pragma omp target teams distribute num_teams(2)
  for (int Row = 0; Row < Rows; ++Row) {
    int OfTeam[40];
#pragma omp simd
    for (int I = 0; I < 40; ++I)
      OfTeam[I] = Row + I;
#pragma omp simd
    for (int I = 0; I < Count; ++I) {
      int Own[100];
      for (int K = 0; K < 100; ++K)
        Own[K] = I * K;
      Out[Row][I] = Own[In[Row][I] % 100] + OfTeam[(I + 7) % 40];
    }
  }
  for (int Row = 0; Row < Rows; ++Row)
    for (int I = 0; I < Count; ++I)
      EXPECT_EQ(Out[Row][I], I * (In[Row][I] % 100) + Row + (I + 7) % 40, "row %d, %d", Row, I);
}

static void reduceArray(void) {
  int Bins[3] = {0};
  // CHECK: lanes.c:[[@LINE+1]]:{{.*}} remark: the loop runs on one lane of each team: its iterations may update
#pragma omp target simd reduction(+ : Bins)
  for (int I = 0; I < Width; ++I)
    ++Bins[I % 3];
  EXPECT(Bins[0] == Width / 3 && Bins[2] == Width / 3, "%d in the first bin", Bins[0]);
}

int main(void) {
  for (int At = 0; At < Rows * Width; ++At)
    In[At / Width][At % Width] = At * 7919 % 1009;
  const int Counts[] = {0, 1, 33, 128, Width};
  for (int Each = 0; Each < COUNT_OF(Counts); ++Each) {
    reduce(Counts[Each]);
    keepOwn(Counts[Each]);
  }
  reduceArray();
}
