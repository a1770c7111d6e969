// How the front end tells the passes what clang leaves out of the IR: it defines an empty function,
// whose name is the note.
#pragma once

#include <cstdint>

namespace ferry::notes {

/// In GPU code: the file copies strided sections.
inline constexpr const char *CopiesSections = "__ferry_note_copies_sections";
/// In host code, a variable instead: its address is to identify the kernel that copies them.
inline constexpr const char *CopyKernelId = "__ferry_copy_section_id";
/// In GPU code: the file requires unified_shared_memory.
inline constexpr const char *SharesMemory = "__ferry_note_shares_memory";
/// In GPU code, followed by a line, "_" and an index: that parameter of the kernel of a region on
/// that line is the address of a firstprivate object.
inline constexpr const char *PrivateParameter = "__ferry_note_private_";
/// Followed by the name of a virtual table that objects may bring from the host.
inline constexpr const char *VirtualTable = "__ferry_note_vtable_";

/// In GPU code, a call instead: `void (uint64_t Traits)`, with a constant that is not zero. It
/// comes before the `__kmpc_distribute_static_init` of the loop that it describes, in the same
/// function.
inline constexpr const char *LoopTraitsCall = "__ferry_loop_traits";
/// The loop has a `dist_schedule` clause.
inline constexpr uint64_t HasDistSchedule = 1;
/// It is a `loop` construct, and all that its kernel does.
inline constexpr uint64_t IsWholeLoop = 2;
/// It is a `distribute simd` whose iterations may all run at once, and all that its kernel does.
inline constexpr uint64_t IsWholeSimd = 4;
/// It is a `distribute simd`.
inline constexpr uint64_t HasSimd = 8;
/// It is a whole one without `num_teams`, so each iteration could have a team to itself.
inline constexpr uint64_t HasAnyTeams = 16;

/// In GPU code, a loop's metadata instead: its `simdlen`, or else its `safelen`.
inline constexpr const char *SimdWidth = "ferry.loop.simd_width";

/// In GPU code, annotations of local variables instead. This one is followed by an alignment of
/// more than 16 bytes.
inline constexpr const char *Aligned = "__ferry_note_aligned_";
/// The variable is a private copy whose address may reach other threads.
inline constexpr const char *Shared = "__ferry_note_shared";
/// The variable is a reduction's private copy, which a bitwise copy cannot stand in for.
inline constexpr const char *OwnsMemory = "__ferry_note_owns_memory";

/// The host's compilation leaves the notes that start with this, and the devices' copy them.
inline constexpr const char *FromHost = "__ferry_note_host_";
/// Followed by a hash that tells this compilation from the program's others.
inline constexpr const char *Unit = "__ferry_note_host_unit_";
/// Followed by the number of a line that has a region in a function without external linkage.
inline constexpr const char *LocalRegion = "__ferry_note_host_line_";

/// Followed by a hash of a type's name, "_" and a hash of its layout: a region uses that type.
inline constexpr const char *Layout = "__ferry_note_host_layout_";
/// Followed by the bytes to which Eigen aligns its types on the host.
inline constexpr const char *EigenAlignment = "__ferry_note_host_eigen_";

/// In GPU code, a call instead: the code takes a `typeid`, which clang makes a null reference.
inline constexpr const char *TypeidCall = "__ferry_typeid";

/// From the wrapper to the link, in the environment: the user gives the devices' linkers files of
/// their own, which may define what the IR does not.
inline constexpr const char *LinksMachineCode = "__FERRY_LINKS_MACHINE_CODE";

/// A call at the start of a flang loop's body, with the chunk sizes of its teams and its threads.
inline constexpr const char *FlangSchedule = "__ferry_flang_schedule";

/// Flang cannot make a mapper that calls itself. It calls a stand-in instead, whose name has this
/// after its own.
inline constexpr const char *MapperStandIn = ".again";

/// Named metadata instead: the code is flang's, and the passes for that have run.
inline constexpr const char *FromFlang = "ferry.flang.mended";

} // namespace ferry::notes
