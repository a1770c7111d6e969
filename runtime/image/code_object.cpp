#include "runtime/image/code_object.h"

#include "support/amd_processors.h"
#include "support/format.h"

namespace ferry {
namespace {

/// A feature takes two bits: unsupported, either, off or on.
std::string feature(const char *Name, uint32_t Bits) {
  return Bits & 2 ? format(":{}{}", Name, Bits & 1 ? '+' : '-') : "";
}

} // namespace

std::string codeObjectTarget(const ElfFile &CodeObject) {
  uint32_t Flags = CodeObject.header().e_flags;
  const auto *Known = std::ranges::find(amd::Processors, Flags & 0xff, &amd::Processor::ElfMachine);
  if (Known == std::end(amd::Processors))
    return format("an unknown AMD processor ({:#x})", Flags & 0xff);
  return std::string(Known->Name) + feature("sramecc", Flags >> 10) + feature("xnack", Flags >> 8);
}

} // namespace ferry
