// The memory that the host runtime and the device runtime share. Both sides compile this file.
//
// Binaries carry their device runtime, so these layouts only ever grow at the end, under a new
// ExtensionVersion.
#pragma once

#include <stdint.h>

namespace ferry::abi {

enum ExecMode : uint8_t { Bare = 0, Generic = 1, Spmd = 2, GenericSpmd = 3, SpmdNoLoop = 6 };

/// `<kernel>_kernel_environment`: written by clang, and rewritten by the link.
struct KernelEnvironment {
  uint8_t UseGenericStateMachine;
  uint8_t MayNestParallelism;
  ExecMode Mode;
  int32_t MinThreads, MaxThreads;
  int32_t MinTeams, MaxTeams;
  int32_t ReductionRecordBytes, ReductionRecords;
  const void *Ident;
  void *DynamicEnvironment;
};
static_assert(sizeof(KernelEnvironment) == 48);

/// `__omp_rtl_device_environment`, as in LLVM 22. The host writes it when it loads an image.
struct DeviceEnvironment {
  uint32_t DebugKind;
  uint32_t NumDevices;
  uint32_t DeviceNum;
  uint32_t DynamicSharedBytes;
  uint64_t ClockHz;
  uint64_t IndirectTable;
  uint64_t IndirectTableSize;
  uint64_t HardwareParallelism;
};
static_assert(sizeof(DeviceEnvironment) == 48);

/// What a kernel's first parameter points at, as in LLVM 22. LLVM's host passes one only for a
/// teams reduction, and ~0 otherwise; its buffer has KernelEnvironment::ReductionRecords records.
struct LaunchEnvironment {
  uint32_t ReductionCount;
  uint32_t ReductionIteration;
  void *ReductionBuffer;
};
static_assert(sizeof(LaunchEnvironment) == 16);

/// `__ferry_device_extension`. It stays zero under LLVM's host.
struct DeviceExtension {
  /// From 1 on, every kernel's first parameter points at a LaunchState.
  uint32_t Version;
  uint32_t Reserved;
};
inline constexpr uint32_t ExtensionVersion = 2;
inline constexpr uint32_t VersionWithAtomicLocks = 2;

/// How many threads a team gets if nothing asks for another number.
inline constexpr uint32_t UsualTeamSize = 128;

/// The most captures that the device runtime passes to a parallel region. The wrappers' compiler
/// plugin packs any more into one.
inline constexpr uint32_t MaxCaptures = 64;

/// Each team has a reduction record of its own, as long as all of them fit in this.
inline constexpr uint32_t MostReductionBytes = 16 << 20;

inline constexpr uint32_t OverflowClaimWords = 256;
inline constexpr uint32_t AtomicLockCount = 64;

/// The device state of one launch. No two unfinished launches have the same one.
///
/// The host zeroes the counters, claims and locks once. Every kernel leaves them zero, so that a
/// warm launch needs no copy.
struct LaunchState {
  LaunchEnvironment Environment;
  /// Size of Environment.ReductionBuffer, which is 16-aligned. It holds at least
  /// min(teams, KernelEnvironment::ReductionRecords) records, and normally one per team.
  uint64_t ReductionBytes;
  /// Room for variables that do not fit a team's shared stack; 256-aligned, contents undefined.
  void *Overflow;
  uint64_t OverflowBytes;
  /// The device runtime's record of which parts of Overflow are taken.
  uint32_t OverflowClaims[OverflowClaimWords];
  /// For atomics that the hardware lacks.
  uint32_t AtomicLocks[AtomicLockCount];
};

} // namespace ferry::abi
