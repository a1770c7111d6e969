// The routines that allocate device memory and query or edit the present table.
#include "runtime/abi/routines.h"

#include <cstdlib>

namespace ferry::abi {
namespace {

using plugin::MemoryKind;

void *allocate(const char *Routine, MemoryKind Kind, size_t Bytes, int Number) {
  Expected<DataEnvironment *> Target = Runtime::get().deviceForRoutine(Number);
  if (statusOf(Routine, Target.takeError()) || !Bytes)
    return nullptr;
  if (!*Target)
    return std::malloc(Bytes);
  Expected<void *> Address = (*Target)->allocate(Kind, Bytes);
  // Programs probe for how much fits, and null says all there is to say.
  if (Address.error().is(ErrorKind::OutOfMemory))
    return nullptr;
  return valueOr(Routine, std::move(Address));
}

void release(const char *Routine, MemoryKind Kind, void *Address, int Number) {
  if (!Address)
    return;
  Expected<DataEnvironment *> Target = Runtime::get().deviceForRoutine(Number);
  if (statusOf(Routine, Target.takeError()))
    return;
  if (!*Target)
    return std::free(Address);
  if (Error Failure = (*Target)->free(Kind, Address); Failure && !Failure.is(ErrorKind::ShutDown))
    fatal(std::move(Failure).context(format("{} on {}", Routine, (*Target)->Hardware.describe())));
}

Expected<void *> mappedAddress(const void *Host, int Number) {
  Expected<DataEnvironment *> Target = Runtime::get().deviceForRoutine(Number);
  if (!Target)
    return Target.takeError();
  if (!*Target || !Host)
    return const_cast<void *>(Host);
  return (*Target)->deviceAddress(Host);
}

Expected<DataEnvironment *> deviceForAssociation(const void *Host, int Number) {
  Expected<DataEnvironment *> Target = Runtime::get().deviceForRoutine(Number);
  if (Target && !*Target)
    return failure("device {} is the host; give the number of another", Number);
  if (!Host)
    return failure("the host pointer is null");
  return Target;
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_ALLOCATOR(Allocate, Free, Kind)                                                      \
  FERRY_EXPORT void *Allocate(size_t Bytes, int Number) {                                          \
    return allocate(#Allocate, Kind, Bytes, Number);                                               \
  }                                                                                                \
  FERRY_EXPORT void Free(void *Address, int Number) { release(#Free, Kind, Address, Number); }
// NOLINTEND(bugprone-macro-parentheses)
FERRY_ALLOCATOR(omp_target_alloc, omp_target_free, MemoryKind::Device)
FERRY_ALLOCATOR(llvm_omp_target_alloc_device, llvm_omp_target_free_device, MemoryKind::Device)
FERRY_ALLOCATOR(llvm_omp_target_alloc_host, llvm_omp_target_free_host, MemoryKind::Pinned)
FERRY_ALLOCATOR(llvm_omp_target_alloc_shared, llvm_omp_target_free_shared, MemoryKind::Managed)

/// Outside a GPU there is no dynamic shared memory, and null is how that is said.
FERRY_EXPORT void *llvm_omp_target_dynamic_shared_alloc() { return nullptr; }

FERRY_EXPORT void *omp_get_mapped_ptr(const void *Host, int Number) {
  return valueOr(__func__, mappedAddress(Host, Number));
}

FERRY_EXPORT int omp_target_is_present(const void *Host, int Number) {
  return valueOr(__func__, mappedAddress(Host, Number)) != nullptr;
}

/// Zero is always allowed: it promises nothing. A GPU gets it even for pinned memory.
FERRY_EXPORT int omp_target_is_accessible(const void *, size_t, int Number) {
  Expected<DataEnvironment *> Target = Runtime::get().deviceForRoutine(Number);
  return !statusOf(__func__, Target.takeError()) &&
         (!*Target || (*Target)->Hardware.info().Maker == plugin::Vendor::Host);
}

FERRY_EXPORT int omp_target_associate_ptr(const void *Host, const void *Storage, size_t Bytes,
                                          size_t Offset, int Number) {
  Expected<DataEnvironment *> Target = deviceForAssociation(Host, Number);
  if (!Target)
    return statusOf(__func__, Target.takeError());
  if (!Storage || !Bytes || Bytes > UINTPTR_MAX - reinterpret_cast<uintptr_t>(Host))
    return statusOf(__func__,
                    failure("it needs a device pointer, and the size of the host object"));
  return statusOf(__func__,
                  (*Target)->associate(Host, static_cast<const char *>(Storage) + Offset, Bytes));
}

FERRY_EXPORT int omp_target_disassociate_ptr(const void *Host, int Number) {
  Expected<DataEnvironment *> Target = deviceForAssociation(Host, Number);
  return statusOf(__func__, Target ? (*Target)->disassociate(Host) : Target.takeError());
}

} // namespace ferry::abi
