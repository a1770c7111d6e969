#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ferry::sim {

/// What an address points into, which its top bits say. Global memory has no tag.
enum class TagKind : uint8_t { None, Local, Shared };

/// A range of device addresses, and where its contents are.
struct Window {
  uint64_t Base = 0, Size = 0;
  std::byte *Data = nullptr;
  bool Writable = true;

  bool serves(uint64_t Address, uint64_t Bytes, bool Writes) const {
    return Address - Base < Size && Bytes <= Size - (Address - Base) && Writable >= Writes;
  }
};

/// Shortcuts hold while this keeps its value. Guarded by the scheduler's lock.
inline uint64_t ShortcutEpoch = 1;
inline void forgetShortcuts() { ++ShortcutEpoch; }

/// One place in device code that calls the engine. Its Program owns it, and the strings.
struct Site {
  /// The addresses near the last one, which need no further check.
  struct Shortcut {
    uint64_t Base = 0, Starts = 0;
    std::byte *Data = nullptr;
    uint64_t Epoch = 0;
  };
  mutable Shortcut Last{0, 0, nullptr, 0};
  /// Bytes accessed; for a function's entry and exit, the bytes of its addressable locals.
  uint32_t Size = 0;
  uint32_t AlignMask = 0;
  /// A builtin's own constant; for a function's entry and exit, its frame size on a GPU; for a
  /// checked access, its ordering.
  uint32_t Variant = 0;
  /// Its place in the order in which a wave runs; see step_plan.h.
  uint32_t Step = 0;
  bool Writes = false;
  /// An atomic or volatile access, which is how a thread waits for another.
  bool Polls = false;
  /// The service gives no result, and waits as the last thing that it does.
  bool OnlyWaits = false;
  /// Instead of waiting there, the thread returns; see parking.h.
  mutable bool Parks = false;
  /// Unless 0, the GpuThread::ParkedAt of lanes that are about to wait here in the same way.
  mutable uint32_t ParkedBefore = 0;
  /// An atomic for which the compiler may choose an instruction that fine-grained memory ignores.
  bool NeedsCoarseMemory = false;
  /// For the checker: what a read gives is sure to be used.
  bool TakesEffect = false;
  /// The only kind of memory that this instruction reaches, unless its pointer is generic.
  std::optional<TagKind> Space = std::nullopt;
  /// This call is for the second field of a result too wide for one word.
  bool WantsSecondField = false;
  /// The cached translation that served this site last.
  mutable uint8_t WindowHint = 0;
  uint32_t Line = 0;
  /// The number of its line and the calls that were inlined around it; see places.h.
  uint32_t Place = 0;
  /// The place that called it last, and its own place within that.
  mutable uint32_t LastCaller = 0, LastPlace = 0;
  std::string_view File;
  std::string_view Function;
  /// The name or text of an operation that the simulator cannot run.
  std::string_view Operation;

  /// "file:line" where known, else the function.
  std::string describe() const;
};

} // namespace ferry::sim
