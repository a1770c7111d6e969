// Nested mappers over arrays follow a construct's modifiers, a stride, and more components than
// the 16 bits in which clang numbers them. At that size, a quadratic walk would not finish.
// UNSUPPORTED: eager
// RUN: %compile -O1 -fopenmp-extensions %s -o %t && %run %t
#include "../Inputs/expect.h"

struct Leaf {
  int Count, *Values;
};
struct Branch {
  int Count;
  struct Leaf *Leaves;
};
#pragma omp declare mapper(struct Leaf L) map(L, L.Values[0 : L.Count])
#pragma omp declare mapper(struct Branch B) map(B, B.Leaves[0 : B.Count])

static long sumOnDevice(struct Branch *Tree, int Count) {
  long Sum = 0;
#pragma omp target map(present, to : Tree[0 : Count]) map(Sum)
  for (struct Branch *B = Tree; B < Tree + Count; ++B)
    for (struct Leaf *L = B->Leaves; L < B->Leaves + B->Count; ++L)
      Sum += L->Count ? *L->Values : 0;
  return Sum;
}

static void check(int Count) {
  // Each branch has a leaf with one value, and an empty one.
  struct Branch *Tree = malloc(Count * sizeof *Tree);
  struct Leaf *Leaves = calloc(2 * Count, sizeof *Leaves);
  int *Values = malloc(Count * sizeof *Values);
  for (int Index = 0; Index < Count; ++Index) {
    Values[Index] = 1;
    Leaves[2 * Index] = (struct Leaf){1, &Values[Index]};
    Tree[Index] = (struct Branch){2, &Leaves[2 * Index]};
  }
#pragma omp target enter data map(to : Tree[0 : Count])
  for (int Index = 0; Index < Count; ++Index)
    Values[Index] = 2;
  EXPECT_EQ(sumOnDevice(Tree, Count), Count, "present data is not copied");
#pragma omp target update to(Tree[1 : 2 : 2])
  EXPECT_EQ(sumOnDevice(Tree, Count), Count + 2, "a strided update reaches the values");
#pragma omp target data map(ompx_hold, always, to : Tree[0 : Count])
  {
#pragma omp target exit data map(delete : Tree[0 : Count])
    EXPECT_EQ(sumOnDevice(Tree, Count), 2 * Count, "always and ompx_hold reach the values");
  }
  for (int Index = 0; Index < Count; ++Index) {
    EXPECT(!omp_target_is_present(&Tree[Index], 0) &&
               !omp_target_is_present(&Leaves[2 * Index], 0) &&
               !omp_target_is_present(&Values[Index], 0),
           "delete reaches branch %d", Index);
    EXPECT(Leaves[2 * Index].Values == &Values[Index], "the host's pointer %d", Index);
  }
  free(Values);
  free(Leaves);
  free(Tree);
}

int main(void) {
  check(5);
  if (!targetIsGpu())
    check(50000);
}
