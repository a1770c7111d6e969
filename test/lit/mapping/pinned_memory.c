// libomp's allocators hand out Ferry's pinned, managed and device memory, whichever device is the
// default when it is freed. Locks nest, and mapped data is locked on request.
// UNSUPPORTED: eager
// RUN: %compile -O1 %s -o %t && %run %t 2>&1 | FileCheck %s --implicit-check-not=ferry
// RUN: %if simulated && nvidia %{ env LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS=on %run %t locks-mapped %}
// RUN: %if gpu %{ env LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS=mandatory not --crash %run %t 2>&1 | FileCheck %s --check-prefix=MANDATORY %}
// MANDATORY: error: {{.*}}pinning data {{.*}} lie only partly in
#include "../Inputs/expect.h"

void *llvm_omp_target_lock_mem(void *, size_t, int);
void llvm_omp_target_unlock_mem(void *, int);

enum { Length = 1 << 16, Bytes = Length * sizeof(int) };

static void checkAllocators(void) {
  omp_alloctrait_t Trait = {omp_atk_pinned, omp_atv_true};
  // Older libomp has another number for omp_default_mem_space than clang 22's header.
  omp_allocator_handle_t Locking = omp_init_allocator(omp_low_lat_mem_space, 1, &Trait);
  int *Pinned = omp_alloc(Bytes, llvm_omp_target_host_mem_alloc);
  int *Managed = omp_alloc(Bytes, llvm_omp_target_shared_mem_alloc);
  int *Far = omp_alloc(Bytes, llvm_omp_target_device_mem_alloc);
  int *Locked = omp_alloc(Bytes, Locking);
  *Pinned = 2, *Managed = 3, *Locked = 7;
#pragma omp target is_device_ptr(Pinned, Managed, Far) map(to : Locked[0 : Length])
  *Pinned = *Far = *Pinned * *Managed * *Locked;
  EXPECT(!omp_target_memcpy(Locked, Far, sizeof(int), 0, 0, omp_get_initial_device(), 0), "a copy");
  EXPECT(*Pinned == 42 && *Locked == 42, "each kind of memory");
  EXPECT(omp_target_is_accessible(Pinned, Bytes, 0), "pinned memory");
  EXPECT(omp_target_is_accessible(Managed, Bytes, 0), "managed memory");

  omp_set_default_device(omp_get_initial_device());
  int *OnHost = omp_alloc(Bytes, llvm_omp_target_host_mem_alloc);
  omp_free(Pinned, llvm_omp_target_host_mem_alloc);
  omp_free(Managed, llvm_omp_target_shared_mem_alloc);
  omp_free(Far, llvm_omp_target_device_mem_alloc);
  omp_free(Locked, Locking);
  omp_set_default_device(0);
  omp_free(OnHost, llvm_omp_target_host_mem_alloc);
}

int main(int Count, char **Words) {
  (void)Words;
  checkAllocators();
  int *Data = calloc(Length, sizeof(int));
  if (Count > 1) {
#pragma omp target data map(Data[0 : Length])
    EXPECT(omp_target_is_accessible(Data, Bytes, 0), "locked while it is mapped");
    EXPECT(!omp_target_is_accessible(Data, Bytes, 0), "unlocked afterwards");
  }

  int *Whole = llvm_omp_target_lock_mem(Data, Bytes / 2, 0);
  int *Part = llvm_omp_target_lock_mem(Data + 4, 16, 0);
  EXPECT(Whole && Part == Whole + 4, "a lock within a lock");
  // CHECK: ferry: warning: llvm_omp_target_lock_mem failed: {{.*}} only partly in
  EXPECT(!llvm_omp_target_lock_mem(Data + 4, Bytes / 2, 0), "a lock that sticks out");
#pragma omp target data map(alloc : Data[0 : Length])
  llvm_omp_target_unlock_mem(Data, 0);
#pragma omp target is_device_ptr(Part)
  *Part = 5;
  EXPECT_EQ(Data[4], 5, "the inner lock still holds");
  llvm_omp_target_unlock_mem(Data + 4, 0);
  // CHECK: ferry: warning: llvm_omp_target_unlock_mem failed: {{.*}} is not locked
  llvm_omp_target_unlock_mem(Data, 0);
  free(Data);
}
