#include "runtime/image/compilers.h"

#include "support/errors.h"
#include "support/files.h"

#include <algorithm>
#include <charconv>

namespace ferry {
namespace {

Expected<const CompilerAbi *> clang(unsigned Major) {
  if (const auto *Found = std::ranges::find(Compilers, Major, &CompilerAbi::Clang);
      Found != Compilers.end())
    return Found;
  return failure(
      "it was built by clang {}, and Ferry runs binaries of {}; rebuild it with ferry-cc", Major,
      nameCompilers());
}

/// The newest that has built a part of \p Image, or zero. A GPU's image does not tell: a cubin
/// names none, and a code object also names that of the vendor's libraries.
unsigned clangNamedIn(const ElfFile &Image) {
  constexpr std::string_view Mark = "clang version ";
  const std::string_view Text = textOf(Image.section(".comment"));
  unsigned Newest = 0;
  for (size_t At = 0; (At = Text.find(Mark, At)) != std::string_view::npos;) {
    unsigned Major = 0;
    At += Mark.size();
    std::from_chars(Text.data() + At, Text.data() + Text.size(), Major);
    Newest = std::max(Newest, Major);
  }
  return Newest;
}

} // namespace

std::string CompilerAbi::runtimeName() const { return format("libomptarget.so.{}.1", Clang); }

std::string nameCompilers() {
  return format("clang {} to {}", Compilers.front().Clang, Compilers.back().Clang);
}

bool isRuntimeName(std::string_view File) { return File.starts_with("libomptarget.so"); }

Expected<const CompilerAbi *> compilerForRuntime(std::string_view Name) {
  if (const auto *Found = std::ranges::find(Compilers, Name, &CompilerAbi::runtimeName);
      Found != Compilers.end())
    return Found;
  return failure(
      "it is linked with {}, and Ferry replaces only the runtimes of {}; rebuild it with "
      "ferry-cc",
      Name, nameCompilers());
}

Expected<const CompilerAbi *> compilerOf(std::span<const std::string_view> Needs,
                                         std::span<const plugin::Image> Images,
                                         const std::string &AnyKernel) {
  const auto Runtime = std::ranges::find_if(Needs, isRuntimeName);
  Expected<const CompilerAbi *> Linked =
      Runtime == Needs.end() ? clang(FERRY_LLVM_MAJOR) : compilerForRuntime(*Runtime);
  for (const plugin::Image &Code : Images) {
    const std::optional<ElfFile> Elf = ElfFile::open(Code.Bytes);
    if (!Linked || !Elf)
      continue;
    if (const unsigned Named = Code.Target == plugin::Vendor::Host ? clangNamedIn(*Elf) : 0)
      return clang(Named);
    if (Elf->contentsOf(AnyKernel + KernelEnvironmentSuffix).size() == ShortEnvironmentBytes)
      return clang(23);
    break;
  }
  return Linked;
}

} // namespace ferry
