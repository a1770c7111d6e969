// Atomic operations on objects that the hardware's own do not fit, by size or by alignment.
//
// OpenMP binds these to one team. A lock in the launch's state makes them atomic among all its
// teams; where a kernel has no such state, the team has a lock.
#include "runtime/gpu/openmp/locks.h"
#include "runtime/gpu/openmp/team.h"

using namespace ferry;
using namespace ferry::device;

namespace {

using Wide = unsigned __int128;

uint32_t &lockFor(const void *Object) {
  abi::LaunchState *Launch = launchState(abi::VersionWithAtomicLocks);
  if (!Launch)
    return team().AtomicLock;
  const uintptr_t Index = reinterpret_cast<uintptr_t>(Object) / sizeof(Wide);
  return Launch->AtomicLocks[Index % abi::AtomicLockCount];
}

template <typename Action> void exclusively(const void *Object, Action Act) {
  uint32_t &Lock = lockFor(Object);
  bool Done = false;
  do {
    if (!Done && tryLock(Lock)) {
      Act();
      unlock(Lock);
      Done = true;
    }
  } while (lanesMustRetry(Done));
}

bool equal(const void *A, const void *B, size_t Bytes) {
  for (size_t I = 0; I < Bytes; ++I)
    if (static_cast<const char *>(A)[I] != static_cast<const char *>(B)[I])
      return false;
  return true;
}

} // namespace

// Clang reserves these names for its built-ins, so the functions get them through labels.
#define FERRY_ATOMIC(Result, Function, Name, ...)                                                  \
  Result Function(__VA_ARGS__) asm("__atomic_" #Name);                                             \
  Result Function(__VA_ARGS__)

namespace ferry::device::wide {

FERRY_ATOMIC(void, load, load, size_t Bytes, void *Object, void *Value, int) {
  exclusively(Object, [&] { __builtin_memcpy(Value, Object, Bytes); });
}

FERRY_ATOMIC(void, store, store, size_t Bytes, void *Object, void *Value, int) {
  exclusively(Object, [&] { __builtin_memcpy(Object, Value, Bytes); });
}

/// \p New and \p Old may be the same.
FERRY_ATOMIC(void, exchange, exchange, size_t Bytes, char *Object, char *New, char *Old, int) {
  exclusively(Object, [&] {
    for (size_t I = 0; I < Bytes; ++I) {
      const char Before = Object[I];
      Object[I] = New[I];
      Old[I] = Before;
    }
  });
}

FERRY_ATOMIC(bool, compareExchange, compare_exchange, size_t Bytes, void *Object, void *Expected,
             void *Desired, int, int) {
  bool Matches = false;
  exclusively(Object, [&] {
    Matches = equal(Object, Expected, Bytes);
    if (Matches)
      __builtin_memcpy(Object, Desired, Bytes);
    else
      __builtin_memcpy(Expected, Object, Bytes);
  });
  return Matches;
}

FERRY_ATOMIC(bool, isLockFree, is_lock_free, size_t Bytes, void *Object) {
  return Bytes <= sizeof(uint64_t) && __builtin_popcountll(Bytes) == 1 &&
         reinterpret_cast<uintptr_t>(Object) % Bytes == 0;
}

} // namespace ferry::device::wide
