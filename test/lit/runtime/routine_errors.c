// A routine that is given a bad device or bad arguments fails, and the program carries on.
// RUN: %compile -O1 %s -o %t && env OMP_TARGET_OFFLOAD=default %run %t
#include "../Inputs/expect.h"

int main(void) {
  enum { Missing = 99 };
  int Host = omp_get_initial_device(), Data[8] = {0};
  int *OnDevice = omp_target_alloc(sizeof Data, 0);
  EXPECT(OnDevice, "an allocation");
  EXPECT(!omp_target_alloc(8, Missing), "no such device");
  EXPECT(!omp_target_alloc(0, 0), "no bytes");
  EXPECT(!omp_target_alloc((size_t)-1, 0), "too many bytes");
  EXPECT(!omp_target_is_present(Data, Missing), "no such device");
  EXPECT(omp_target_memcpy(OnDevice, Data, 4, 0, 0, Missing, Host), "no such device");
  EXPECT(omp_target_memcpy(NULL, Data, 4, 0, 0, 0, Host), "a null pointer");
  EXPECT(!omp_target_memcpy(OnDevice, Data, 0, 0, 0, 0, Host), "no bytes is no error");
  EXPECT(omp_target_disassociate_ptr(Data, 0), "never associated");
  EXPECT(omp_target_associate_ptr(Data, OnDevice, sizeof Data, 0, Host), "the host");
#pragma omp target data map(to : Data)
  EXPECT(omp_target_disassociate_ptr(Data, 0), "mapped, not associated");

  size_t Volume[] = {6}, Offsets[] = {4}, Extents[] = {8};
  EXPECT(omp_target_memcpy_rect(OnDevice, Data, 4, 1, Volume, Offsets, Offsets, Extents, Extents, 0,
                                Host),
         "a subarray that sticks out");
  EXPECT(omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, 0, Host) >= 3,
         "the number of dimensions");
  omp_target_free(OnDevice, 0);
}
