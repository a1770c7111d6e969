#include "utils/compiler/driver/older_objects.h"

#include "support/files.h"
#include "utils/compiler/driver/usage_error.h"

#include <fmt/format.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Object/Archive.h>

namespace ferry::wrapper {
namespace {

bool isOlder(llvm::StringRef Object) {
  const std::optional<ElfFile> Elf = ElfFile::open(bytesOf(Object));
  return Elf && Elf->sizeOf("omp_offloading_entries");
}

bool holdsOlder(llvm::MemoryBufferRef Contents) {
  auto Archive = llvm::expectedToOptional(llvm::object::Archive::create(Contents));
  if (!Archive)
    return isOlder(Contents.getBuffer());
  bool Found = false;
  llvm::Error Unreadable = llvm::Error::success();
  for (const llvm::object::Archive::Child &Member : (*Archive)->children(Unreadable))
    Found |= isOlder(llvm::expectedToOptional(Member.getBuffer()).value_or(""));
  // The linker reports what cannot be read.
  consumeError(std::move(Unreadable));
  return Found;
}

} // namespace

void refuseOlderObjects(const std::filesystem::path &File) {
  if (const auto Contents = llvm::MemoryBuffer::getFile(File.native());
      Contents && holdsOlder(**Contents))
    throw UsageError(fmt::format(
        "'{}' has target regions that an older clang has compiled, and Ferry links with clang {}; "
        "rebuild it with ferry-cc, or make a shared library of it with that clang",
        File.native(), LLVM_VERSION_MAJOR));
}

} // namespace ferry::wrapper
