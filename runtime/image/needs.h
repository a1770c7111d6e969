// What an image may expect of its host, and Ferry does not provide.
#pragma once

#include "support/elf_file.h"

#include <ferry/error.h>

namespace ferry {

/// Fails, by name, if the code would wait for a service or use a symbol that is not there.
Error checkNeeds(const ElfFile &Image);

/// Up to clang 21, `malloc` in LLVM's device runtime for AMD takes from memory that the host gives
/// it. It never frees, so programs count on LLVM's size.
struct HostsHeap {
  static constexpr const char *Name = "__omp_rtl_device_memory_pool";

  void *Memory = nullptr;
  uint64_t Bytes = 512 << 20;
};
bool usesHostsHeap(const ElfFile &Image);

} // namespace ferry
