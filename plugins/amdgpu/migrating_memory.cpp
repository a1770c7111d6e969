#include "plugins/amdgpu/migrating_memory.h"

#include <sys/mman.h>
#include <unistd.h>

namespace ferry::plugin::amdgpu {

// The driver's attributes hold for whole pages until they are unmapped, so the memory is a mapping
// of its own. A page in front of it stays on the host, and holds its size.
Expected<void *> allocateMigrating(const Agent &Gpu, size_t Bytes) {
  FERRY_TRY(Gpu.Hsa.refuseForkedChild());
  const size_t Page = getpagesize(), Whole = (Bytes + 2 * Page - 1) / Page * Page;
  void *Start = Whole < Bytes ? MAP_FAILED
                              : mmap(nullptr, Whole, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (Start == MAP_FAILED)
    return Error(ErrorKind::OutOfMemory, "mmap: out of memory");
  *static_cast<size_t *>(Start) = Whole;
  void *Address = static_cast<std::byte *>(Start) + Page;
  std::array<hsa_amd_svm_attribute_pair_t, 2> Attributes{
      {{HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE, Gpu.Handle.handle},
       {HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION, Gpu.Handle.handle}}};
  if (Error Failure = FERRY_HSA(Gpu.Hsa, hsa_amd_svm_attributes_set, Address, Whole - Page,
                                Attributes.data(), Attributes.size())) {
    freeMigrating(Address);
    return Failure;
  }
  return Address;
}

void freeMigrating(void *Address) {
  void *Start = static_cast<std::byte *>(Address) - getpagesize();
  munmap(Start, *static_cast<size_t *>(Start));
}

} // namespace ferry::plugin::amdgpu
