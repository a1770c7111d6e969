// Clang loads this before Ferry's plugins, which would crash any other version of it.
#include <cstdio>
#include <cstdlib>

/// A clang that is linked statically may not export this.
extern "C" [[gnu::weak]] void LLVMGetVersion(unsigned *Major, unsigned *Minor, unsigned *Patch);

namespace {

[[gnu::constructor]] void requireOwnVersion() {
  unsigned Major = FERRY_LLVM_MAJOR;
  if (LLVMGetVersion)
    LLVMGetVersion(&Major, nullptr, nullptr);
  if (Major == FERRY_LLVM_MAJOR)
    return;
  std::fprintf(stderr,
               "ferry: error: Ferry's options are for clang %d, and this is clang %u; build with "
               "ferry-cc, or without them and start the program with `ferry run`\n",
               FERRY_LLVM_MAJOR, Major);
  std::_Exit(EXIT_FAILURE);
}

} // namespace
