// What Ferry's compiler plugins add to a program for Ferry's runtime. Binaries hold these values,
// so none may change.
#pragma once

#include <stdint.h>

namespace ferry::abi {

// Sections that clang cannot describe. Just before a construct, the program builds a list of them:
//
//   list = __tgt_ferry_begin_sections(name, flags, id of the CopyKernel or 0)
//   for each section:
//     for each of its axes, outermost first:
//       __tgt_ferry_add_axis(list, lower bound, length, step, bytes from one index to the next)
//     __tgt_ferry_add_section(list, address of the base pointer or 0, base address,
//                             address of the array, bytes of an element,
//                             begin and bytes of the item of clang's that it replaces, or 0 and 0)
//
// An empty item then carries the list, with the sections' map type and mapper. Its base is
// SectionListMark, and its begin is the list, or 0 where clang's own item turned out to be right.
inline constexpr uint64_t SectionListMark = 0x7e44'5ec7'1045'0000;

enum SectionListFlags : uint64_t {
  SectionsArePresent = 1,
  /// The construct both maps and unmaps the sections.
  SectionsAreScoped = 2,
  /// It does so in two calls, as `target data` does.
  SectionListIsUsedTwice = 4,
};

/// Moves the pieces of a strided section between an array and a buffer that holds them packed.
/// Its parameters are the fields of a SectionCopy.
inline constexpr const char *CopyKernel = "__ferry_copy_section";

struct SectionCopy {
  static constexpr unsigned MostAxes = 8;

  uint64_t Array, Packed, IsToArray;
  /// A unit is what one thread moves at a time: 1, 2, 4 or 8 bytes.
  uint64_t UnitBytes, UnitsInPiece;
  /// The part of the section that the buffer holds.
  uint64_t FirstUnit, Units;
  /// Innermost first. Those that are not needed have a count of 1.
  struct {
    uint64_t Count, StrideBytes;
  } Axes[MostAxes];
};

/// The kind of the offload entries that only Ferry reads. Other runtimes skip them.
inline constexpr uint16_t FerryEntryKind = 0x4645;
enum FerryEntryFlags : uint32_t { KernelEntry = 1, VirtualTableEntry = 2 };

/// A virtual table or an indirect function, with its address on both sides. An object that the host
/// built holds the host's, so device code looks that up before it follows it.
struct Twin {
  uint64_t Host, Bytes, Device;
};

/// The host writes this variable, where an image has it.
inline constexpr const char *TwinTableName = "__ferry_twins";

struct TwinTable {
  /// By rising host address.
  const Twin *Twins;
  uint64_t Count;

  /// \p Pointer itself, unless it is in the host's half of a twin.
  void *onDevice(void *Pointer) const {
    const auto Address = reinterpret_cast<uint64_t>(Pointer);
    for (uint64_t Low = 0, High = Count; Low < High;) {
      const uint64_t Middle = (Low + High) / 2;
      const Twin &Next = Twins[Middle];
      // A virtual table without functions is pointed at by its end.
      if (Address - Next.Host - (Next.Bytes > 1) < Next.Bytes)
        return reinterpret_cast<void *>(Next.Device + (Address - Next.Host));
      if (Address <= Next.Host)
        High = Middle;
      else
        Low = Middle + 1;
    }
    return Pointer;
  }
};

/// `<kernel>` with this suffix is a 64-bit mask of the kernel's parameters that it uses atomics on.
/// If all of them point into the GPU's own memory, the host adds FastAtomicsTag to the address of
/// the launch state, and the kernel uses instructions that work only there.
inline constexpr const char *AtomicParametersSuffix = "_kernel_atomics";
inline constexpr uint64_t FastAtomicsTag = 1;

/// A kernel may have a twin, named with CarrierSuffix. For these parameters, that does not follow
/// the address but takes the object's words, in order, after all the kernel's own parameters.
/// `<kernel>` with CarriedParametersSuffix is the array of them.
struct CarriedParameter {
  uint32_t Parameter, Bytes;

  uint32_t words() const { return (Bytes + 7) / 8; }
};
inline constexpr const char *CarrierSuffix = "_carrying";
inline constexpr const char *CarriedParametersSuffix = "_kernel_carries";

/// How a kernel that Ferry has lowered itself uses the grid.
enum class KernelShape : uint8_t {
  General,     ///< It is not lowered.
  Serial,      ///< One thread a team.
  Flat,        ///< A thread an iteration.
  Hierarchical ///< A team an iteration, with no state machine.
};

/// `<kernel>` with LoweredKernelSuffix is one of these. A kernel on the general runtime has none,
/// or one whose Shape is General.
struct LoweredKernel {
  KernelShape Shape;
  bool UsesLaunchState;
  /// A flat kernel with so short a body that a thread should take several iterations.
  bool IsLight;
  /// On AMD, each OpenMP thread is a whole wavefront.
  bool HasWarpPerThread;
};
inline constexpr const char *LoweredKernelSuffix = "_kernel_shape";

/// In place of the device number, which libomp ignores, these say what a target task's body does:
/// it only calls an entry point, or it is a region's host version.
inline constexpr int64_t TaskOffloads = 0x7e44'7a5c'0000'0001, TaskRunsOnHost = TaskOffloads + 1;

/// A host device's image has this symbol if it is there only because the build found no GPU.
inline constexpr const char *BuiltWithoutGpu = "__ferry_note_built_without_gpu";

} // namespace ferry::abi
