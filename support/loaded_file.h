// An executable or shared object, as the dynamic loader has laid it out in this process.
#pragma once

#include "support/elf_file.h"

#include <elf.h>
#include <string>

namespace ferry {

/// Its segments' bytes are there for as long as the file stays loaded.
struct LoadedFile {
  /// It has no Headers if no file holds \p Address. This does not wait for a dlopen to end.
  static LoadedFile holding(const void *Address);

  // These are empty if there is no such segment.
  ByteSpan segmentWith(const void *Address) const;
  ByteSpan segmentOfType(uint32_t Type) const;

  /// What the loader has added to the file's addresses.
  uintptr_t Bias = 0;
  std::vector<Elf64_Phdr> Headers;
  bool IsExecutable = false;
  /// As the loader found it. Empty for the executable.
  std::string Path;
};

/// Whether \p Address is among a loaded file's constants. It takes no lock, and allocates nothing.
bool isReadOnly(uintptr_t Address);

} // namespace ferry
