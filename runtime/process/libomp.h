// What Ferry uses of libomp, the host's OpenMP runtime.
#pragma once

#include "runtime/tooling/source_text.h"

#include <array>
#include <cstddef>
#include <cstdint>

namespace ferry {

/// The source location that compilers pass to both runtimes.
struct Ident {
  std::array<int32_t, 4> Reserved;
  const char *Source;
};

inline SourcePlace placeOf(const Ident *Location) {
  return {Location ? Location->Source : nullptr};
}

/// In a construct, the default device; in a routine, the host.
inline constexpr int MinusOneDevice = -1;

enum class OffloadPolicy : int { Disabled = 0, Default = 1, Mandatory = 2 };

/// The start of every task; its private data follows.
struct Task {
  void *Shared;
  int32_t (*Entry)(int32_t Thread, Task *Self);
  int32_t Part;
  void *Destructors, *Priority;
};

/// What an omp_depend_t points at. The Address of the record before it is the number of records.
struct Dependence {
  intptr_t Address;
  size_t Bytes;
  uint8_t Kind;
};

extern "C" {
OffloadPolicy __kmpc_get_target_offload();
int omp_get_default_device();
int __kmpc_pause_resource(int Kind);
void __kmpc_omp_wait_deps(const Ident *, int32_t Thread, int32_t Count, Dependence *List,
                          int32_t NoAliasCount, Dependence *NoAliasList);
int32_t __kmpc_global_thread_num(const Ident *);
bool __kmpc_omp_has_task_team(int32_t Thread);
void **__kmpc_omp_get_target_async_handle_ptr(int32_t Thread);
Task *__kmpc_omp_target_task_alloc(const Ident *, int32_t Thread, int32_t Flags, size_t TaskBytes,
                                   size_t SharedBytes, int32_t (*Entry)(int32_t, Task *),
                                   int64_t Device);
int32_t __kmpc_omp_task_with_deps(const Ident *, int32_t Thread, Task *, int32_t Count,
                                  Dependence *List, int32_t NoAliasCount, Dependence *NoAliasList);
}

} // namespace ferry
