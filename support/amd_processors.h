// Every AMD processor from gfx9 on that clang 22 knows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace ferry::amd {

enum Trait : uint8_t {
  // The features that a target id may turn on or off.
  Xnack = 1,
  Sramecc = 2,
  /// The graphics of a desktop or laptop processor. An MI300A shares a package with its CPU too,
  /// but is what the machine computes on.
  Integrated = 4,
};

struct Processor {
  std::string_view Name;
  /// The low byte of a code object's e_flags.
  uint8_t ElfMachine;
  /// The generic target whose code also runs on it, if there is one.
  std::string_view GenericName;
  uint8_t Traits = 0;

  bool has(Trait Wanted) const { return Traits & Wanted; }
  bool isGeneric() const { return Name.ends_with("generic"); }
  uint32_t waveSize() const { return Name.starts_with("gfx9") ? 64 : 32; }
};

inline constexpr Processor Processors[] = {
    {"gfx900", 0x2c, "gfx9-generic", Xnack},
    {"gfx902", 0x2d, "gfx9-generic", Xnack | Integrated},
    {"gfx904", 0x2e, "gfx9-generic", Xnack},
    {"gfx906", 0x2f, "gfx9-generic", Xnack | Sramecc},
    {"gfx908", 0x30, "", Xnack | Sramecc},
    {"gfx909", 0x31, "gfx9-generic", Xnack | Integrated},
    {"gfx90a", 0x3f, "", Xnack | Sramecc},
    {"gfx90c", 0x32, "gfx9-generic", Xnack | Integrated},
    {"gfx942", 0x4c, "gfx9-4-generic", Xnack | Sramecc},
    {"gfx950", 0x4f, "gfx9-4-generic", Xnack | Sramecc},
    {"gfx1010", 0x33, "gfx10-1-generic", Xnack},
    {"gfx1011", 0x34, "gfx10-1-generic", Xnack},
    {"gfx1012", 0x35, "gfx10-1-generic", Xnack},
    {"gfx1013", 0x42, "gfx10-1-generic", Xnack},
    {"gfx1030", 0x36, "gfx10-3-generic"},
    {"gfx1031", 0x37, "gfx10-3-generic"},
    {"gfx1032", 0x38, "gfx10-3-generic"},
    {"gfx1033", 0x39, "gfx10-3-generic", Integrated},
    {"gfx1034", 0x3e, "gfx10-3-generic"},
    {"gfx1035", 0x3d, "gfx10-3-generic", Integrated},
    {"gfx1036", 0x45, "gfx10-3-generic", Integrated},
    {"gfx1100", 0x41, "gfx11-generic"},
    {"gfx1101", 0x46, "gfx11-generic"},
    {"gfx1102", 0x47, "gfx11-generic"},
    {"gfx1103", 0x44, "gfx11-generic", Integrated},
    {"gfx1150", 0x43, "gfx11-generic", Integrated},
    {"gfx1151", 0x4a, "gfx11-generic", Integrated},
    {"gfx1152", 0x55, "gfx11-generic", Integrated},
    {"gfx1153", 0x58, "gfx11-generic", Integrated},
    {"gfx1200", 0x48, "gfx12-generic"},
    {"gfx1201", 0x4e, "gfx12-generic"},
    {"gfx1250", 0x49, ""},
    {"gfx1251", 0x5a, ""},
    {"gfx9-generic", 0x51, "", Xnack},
    {"gfx9-4-generic", 0x5f, "", Xnack | Sramecc},
    {"gfx10-1-generic", 0x52, "", Xnack},
    {"gfx10-3-generic", 0x53, ""},
    {"gfx11-generic", 0x54, ""},
    {"gfx12-generic", 0x59, ""},
};

/// Null if there is none.
inline const Processor *findProcessor(std::string_view Name) {
  const auto *Found = std::ranges::find(Processors, Name, &Processor::Name);
  return Found == std::end(Processors) ? nullptr : Found;
}

} // namespace ferry::amd
