// One list item of a construct.
#pragma once

#include "runtime/launch/size_class.h"
#include "runtime/tooling/source_text.h"

#include <ferry/map_type.h>

namespace ferry {

inline constexpr uint32_t NoUse = UINT32_MAX;

struct MapItem {
  /// The host address that the code indexes from; the value itself for a literal.
  uintptr_t Base;
  uintptr_t Begin;
  size_t Bytes;
  uint64_t Type;
  VariableName Name;
  /// Its index among the construct's arguments.
  uint32_t Argument;
  /// Other items map the storage, and this one only asks where it is.
  bool LookUpOnly = false;

  // The Construct fills in the rest.
  /// A private item that is in the construct's Cargo, and has no storage on the device.
  bool IsCarried = false;
  uint32_t Use = NoUse;
  /// For an item with gaps: one more than its index among the construct's strided items. Its range
  /// then runs from its first byte to its last.
  uint32_t Strides = 0;
  /// For a private item: the device address of its first byte, and the storage to free. The storage
  /// has no Bytes if it is in the construct's pack.
  uintptr_t PrivateCopy = 0;
  Block PrivateStorage = {};

  bool has(uint64_t Bits) const { return Type & Bits; }
  /// Whether it names storage in the present table, as opposed to a value or a pointer to set.
  bool isMapped() const { return !has(map_type::Literal | map_type::Private | map_type::Attach); }
  /// An address that a lambda holds, to be translated in the lambda's device copy.
  bool isCapture() const { return has(map_type::Literal) && has(map_type::PointerAndObject); }
  /// Whether it lies within an earlier item, as opposed to being pointed at from there.
  bool isMember() const { return has(map_type::MemberOf) && !has(map_type::PointerAndObject); }
  /// The host address that the code indexes from, after following any pointer.
  uintptr_t objectBase() const {
    return has(map_type::PointerAndObject | map_type::Attach)
               ? *reinterpret_cast<const uintptr_t *>(Base)
               : Base;
  }
};

} // namespace ferry
