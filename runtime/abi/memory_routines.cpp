// The routines that allocate device memory and query or edit the present table.
#include "runtime/abi/routines.h"
#include "runtime/mapping/host_locks.h"
#include "runtime/mapping/shared_memory.h"
#include "runtime/process/program_memory.h"

namespace ferry::abi {
namespace {

using plugin::MemoryKind;

#define FERRY_THIS_CALL                                                                            \
  Call { __func__, __builtin_return_address(0) }

void *allocate(Call Made, MemoryKind Asked, MemoryKind Kind, size_t Bytes, int Number) {
  return valueOr(Made.Routine, allocateFor(Made, Asked, Kind, Bytes, Number));
}

/// Null for the host.
Expected<Device *> openDevice(int Number) {
  Expected<DataEnvironment *> Target = Runtime::get().deviceForRoutine(Number);
  if (!Target)
    return Target.takeError();
  if (!*Target)
    return nullptr;
  FERRY_TRY((*Target)->Hardware.threadStream().takeError());
  return &(*Target)->Hardware;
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

FERRY_EXPORT void *omp_target_alloc(size_t Bytes, int Number) {
  // unified_shared_memory makes the result a valid host pointer. The count may start the devices.
  const bool ForHostToo = Runtime::get().deviceCount() && SharedMemoryDemands;
  return allocate(FERRY_THIS_CALL, MemoryKind::Device,
                  ForHostToo ? MemoryKind::Managed : MemoryKind::Device, Bytes, Number);
}

FERRY_EXPORT void omp_target_free(void *Address, int Number) {
  statusOf(__func__, freeOn(FERRY_THIS_CALL, Address, Number));
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_ALLOCATOR(Allocate, Free, Kind)                                                      \
  FERRY_EXPORT void *Allocate(size_t Bytes, int Number) {                                          \
    return allocate(FERRY_THIS_CALL, Kind, Kind, Bytes, Number);                                   \
  }                                                                                                \
  FERRY_EXPORT void Free(void *Address, int Number) {                                              \
    freeWherever(FERRY_THIS_CALL, Kind, Address, Number);                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)
FERRY_ALLOCATOR(llvm_omp_target_alloc_device, llvm_omp_target_free_device, MemoryKind::Device)
FERRY_ALLOCATOR(llvm_omp_target_alloc_host, llvm_omp_target_free_host, MemoryKind::Pinned)
FERRY_ALLOCATOR(llvm_omp_target_alloc_shared, llvm_omp_target_free_shared, MemoryKind::Managed)

FERRY_EXPORT void *llvm_omp_target_lock_mem(void *Host, size_t Bytes, int Number) {
  Expected<Device *> Target = openDevice(Number);
  if (statusOf(__func__, Target.takeError()))
    return nullptr;
  return *Target ? valueOr(__func__, lockHost(**Target, Host, Bytes)) : Host;
}

FERRY_EXPORT void llvm_omp_target_unlock_mem(void *Host, int Number) {
  Runtime &Process = Runtime::get();
  Expected<DataEnvironment *> Named = Process.deviceForRoutine(Number);
  if (statusOf(__func__, Named.takeError()))
    return;
  auto UnlocksOn = [&](DataEnvironment &Target) {
    Expected<bool> Found = unlockHost(Target.Hardware, Host);
    bool WasLocked = !Found || *Found;
    warnOnFailure(Found.takeError());
    return WasLocked;
  };
  if (*Named && UnlocksOn(**Named))
    return;
  // As for a free, libomp may name another device than it locked for.
  for (int Other = 0, Count = Process.deviceCount(); Other < Count; ++Other)
    if (UnlocksOn(Process.device(Other)))
      return;
  if (*Named)
    statusOf(__func__, failure("{} is not locked", Host));
}

/// Outside a GPU there is no dynamic shared memory, and null is how that is said.
FERRY_EXPORT void *llvm_omp_target_dynamic_shared_alloc() { return nullptr; }

FERRY_EXPORT void *omp_get_mapped_ptr(const void *Host, int Number) {
  return valueOr(__func__, mappedAddress(Host, Number));
}

FERRY_EXPORT int omp_target_is_present(const void *Host, int Number) {
  return valueOr(__func__, mappedAddress(Host, Number)) != nullptr;
}

FERRY_EXPORT int omp_target_is_accessible(const void *Host, size_t Bytes, int Number) {
  Expected<Device *> Target = openDevice(Number);
  if (statusOf(__func__, Target.takeError()))
    return 0;
  return !*Target || (*Target)->info().ReachesPageableMemory ||
         (*Target)->native().canAccess(Host, Bytes);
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
