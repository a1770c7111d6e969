// Pinned and managed memory are usable on both sides, copies cross between kinds of device, and
// devices answer to their identifiers.
// RUN: %compile --offload-arch=host -O1 %s -o %t && env FERRY_HOST_DEVICES=2 %run %t
#include "../Inputs/expect.h"

void *llvm_omp_target_alloc_host(size_t, int);
void *llvm_omp_target_alloc_shared(size_t, int);
void llvm_omp_target_free_host(void *, int);
void llvm_omp_target_free_shared(void *, int);

enum { Length = 1 << 16, Bytes = Length * sizeof(int) };

int main(void) {
  int Host = omp_get_initial_device(), Last = omp_get_num_devices() - 1;
  EXPECT(Last > 0, "there is a host device beside the first");
  int *Pinned = llvm_omp_target_alloc_host(Bytes, 0);
  int *Managed = llvm_omp_target_alloc_shared(sizeof(int), 0);
  Pinned[Length - 1] = 6;
  *Managed = 7;
#pragma omp target is_device_ptr(Managed) map(tofrom : Pinned[0 : Length])
  *Managed *= Pinned[Length - 1]++;
  EXPECT_EQ(*Managed, 42, "managed memory");
  EXPECT_EQ(Pinned[Length - 1], 7, "mapped pinned memory");

  int *First = omp_target_alloc(Bytes, 0), *Second = omp_target_alloc(Bytes, Last);
  omp_depend_t InOrder;
#pragma omp depobj(InOrder) depend(inout : First)
  size_t Volume[] = {2, 1}, Origin[] = {0, 0}, Extents[] = {2, Length / 2};
  EXPECT(omp_target_memset_async(First, 2, Bytes, 0, 1, &InOrder), "a fill");
  EXPECT(!omp_target_memcpy_async(Second, First, Bytes, 0, 0, Last, 0, 1, &InOrder), "across");
  EXPECT(omp_target_memset_async(First, 0, Bytes, 0, 1, &InOrder), "another fill");
  EXPECT(!omp_target_memcpy_rect_async(First, Second, sizeof(int), 2, Volume, Origin, Origin,
                                       Extents, Extents, 0, Last, 1, &InOrder),
         "a column back");
#pragma omp taskwait
  EXPECT(!omp_target_memcpy(Pinned, First, Bytes, 0, 0, Host, 0), "to the host");
  for (int Index = 0; Index < Length; ++Index)
    EXPECT_EQ(Pinned[Index], Index % (Length / 2) ? 0 : 0x02020202, "element %d", Index);

  for (int Device = 0; Device <= Host; ++Device)
    EXPECT_EQ(omp_get_device_from_uid(omp_get_uid_from_device(Device)), Device, "identifier");
  omp_target_free(First, 0);
  omp_target_free(Second, Last);
  llvm_omp_target_free_shared(Managed, 0);
  llvm_omp_target_free_host(Pinned, 0);
}
