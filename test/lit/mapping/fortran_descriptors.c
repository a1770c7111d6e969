// A Fortran array's descriptor keeps its device address while its bounds are copied on every
// construct, and follows the array through deallocation and a new allocation. The lists are those
// of flang 22; the later ones attach the descriptor as a whole.
// UNSUPPORTED: eager
// RUN: %compile -O1 %s -o %t && %run %t
#include "Inputs/abi.h"

struct Descriptor {
  long *Data, Extent, Lower;
};

/// Never called: the test passes the region its own lists.
void kernelSource(struct Descriptor *Array, long *Sum) {
#pragma omp target
  {
    long Total = Array->Data ? Array->Lower : -1;
    for (long Index = 0; Index < Array->Extent; ++Index)
      Total += Array->Data[Index]++;
    *Sum = Total;
  }
}

static struct Items listOf(struct Descriptor *Array, uint64_t Direction) {
  struct Items List = {0};
  addItem(&List, Array, Array, sizeof *Array, Parameter);
  addItem(&List, Array, &Array->Extent, 2 * sizeof(long), MEMBER_OF(1) | Always | To);
  addItem(&List, Array, &Array->Data, sizeof(long *), MEMBER_OF(1) | Direction);
  addItem(&List, &Array->Data, Array->Data, Array->Extent * sizeof(long),
          MEMBER_OF(1) | PointerAndObject | Direction);
  return List;
}

static long sumOf(struct Items List) {
  long Sum = 0;
  addItem(&List, &Sum, &Sum, sizeof Sum, Parameter | From);
  runRegion(regionIn("kernelSource"), &List, 0);
  return Sum;
}

int main(void) {
  long Small[] = {1, 2}, Large[] = {10, 20, 30};
  struct Descriptor Array = {Small, 2, 100};
  EXPECT_EQ(sumOf(listOf(&Array, To | From)), 103, "a descriptor that comes and goes");
  EXPECT(Array.Data == Small && Small[1] == 3, "the host's address stays, and the data returns");

#pragma omp target enter data map(to : Array)
  EXPECT_EQ(sumOf(listOf(&Array, To | From)), 105, "a descriptor that stays");
  Array = (struct Descriptor){NULL, 0, 0};
  EXPECT_EQ(sumOf(listOf(&Array, To | From)), -1, "deallocated");
  Array = (struct Descriptor){Large, 3, 200};
  EXPECT_EQ(sumOf(listOf(&Array, To | From | Always)), 260, "allocated again");
  EXPECT(Array.Data == Large && Large[2] == 31, "an always copy goes around the address");

  Array = (struct Descriptor){Small, 2, 300};
  struct Items Whole = {0};
  addItem(&Whole, &Array, &Array, 0, Parameter);
  addItem(&Whole, Small, Small, sizeof Small, To);
  addItem(&Whole, &Array, Small, sizeof Array, Attach);
  EXPECT_EQ(sumOf(Whole), 307, "the bounds come with the attachment");
#pragma omp target exit data map(delete : Array)

  struct Items Own = {0};
  addItem(&Own, &Array, Small, sizeof Array, Parameter | Private | Attach);
  addItem(&Own, Small, Small, sizeof Small, To);
  EXPECT_EQ(sumOf(Own), 307, "a private descriptor");
  EXPECT(!omp_target_is_present(&Array, 0) && !omp_target_is_present(Small, 0), "nothing is left");
}
