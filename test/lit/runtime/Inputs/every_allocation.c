#include <omp.h>

void *llvm_omp_target_alloc_host(size_t Bytes, int Device);
void *llvm_omp_target_alloc_shared(size_t Bytes, int Device);

int main(void) {
  int *Pinned = llvm_omp_target_alloc_host(sizeof(int), 0);
  int *Managed = llvm_omp_target_alloc_shared(sizeof(int), 0), Mapped = 1;
  if (!Pinned || !Managed)
    return 1;
#pragma omp target is_device_ptr(Pinned, Managed) map(to : Mapped)
  *Pinned = *Managed = Mapped;
  return *Pinned + *Managed != 2;
}
