// The map types and modifiers, with the values that compilers give them.
#pragma once

#include <cstdint>

namespace ferry::map_type {

inline constexpr uint64_t To = 0x1, From = 0x2, Always = 0x4, Delete = 0x8;
/// Base is the address of a pointer: map what it points at, then attach it.
inline constexpr uint64_t PointerAndObject = 0x10;
inline constexpr uint64_t KernelParameter = 0x20, ReturnsAddress = 0x40;
inline constexpr uint64_t Private = 0x80, Literal = 0x100, Implicit = 0x200;
inline constexpr uint64_t Close = 0x400, Present = 0x1000, Hold = 0x2000;
/// Base is the address of a pointer, Begin is in what it points at, and Bytes is its own size.
inline constexpr uint64_t Attach = 0x4000;
/// From clang 23 on: with ReturnsAddress, what is not mapped gives null.
inline constexpr uint64_t NullIfAbsent = 0x8000;
inline constexpr uint64_t Strided = uint64_t{1} << 44, MemberOf = uint64_t{0xffff} << 48;

} // namespace ferry::map_type
