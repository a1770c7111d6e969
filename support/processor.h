// What differs between the two kinds of host, x86-64 and AArch64.
#pragma once

#include <cstdint>
#include <elf.h>

namespace ferry::processor {

#ifdef __aarch64__
inline constexpr uint16_t ElfMachine = EM_AARCH64;
/// The relocations through which a file calls another's functions, with and without a PLT.
inline constexpr uint32_t JumpSlot = R_AARCH64_JUMP_SLOT, GlobalData = R_AARCH64_GLOB_DAT;

/// `yield` takes no time on a core that has one thread, as Arm's servers have.
inline void pause() {
  constexpr unsigned WholeSystem = 15;
  __builtin_arm_isb(WholeSystem);
}
#else
inline constexpr uint16_t ElfMachine = EM_X86_64;
inline constexpr uint32_t JumpSlot = R_X86_64_JUMP_SLOT, GlobalData = R_X86_64_GLOB_DAT;

inline void pause() { __builtin_ia32_pause(); }
#endif

} // namespace ferry::processor
