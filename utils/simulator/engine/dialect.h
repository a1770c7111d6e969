// What a vendor adds to LLVM IR: intrinsics, inline assembly and the functions of its driver.
#pragma once

#include "utils/simulator/engine/site.h"

#include <bit>
#include <optional>
#include <type_traits>
#include <utility>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace ferry::sim {

/// A host function that stands for a device operation. Each operand arrives as its bits, extended
/// with zeros to 64, and the result goes back the same way. A result of two fields has the second
/// in its upper half; if they are wider, the function is called for each, and must be pure.
struct Builtin {
  static constexpr unsigned MaxOperands = 5;
  uint64_t (*Function)(const Site &, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
  /// Reaches the function as Site::Variant.
  uint32_t Variant;
  /// It calls Block::step, and so needs a Site::Step.
  bool CrossesLanes = false;
  /// Becomes Site::OnlyWaits.
  bool OnlyWaits = false;
};

inline Builtin onlyWaiting(Builtin Made) {
  Made.OnlyWaits = true;
  return Made;
}

class Dialect {
public:
  virtual ~Dialect() = default;

  /// What to call for an intrinsic, or for a function that the program only declares.
  virtual std::optional<Builtin> findFunction(std::string_view Name) const = 0;
  virtual std::optional<Builtin> findAssembly(std::string_view Text) const = 0;
  /// The stack that a call of \p Function takes on the GPU. It has \p LocalBytes of addressable
  /// locals, and \p Calls says whether it calls other functions.
  virtual uint32_t frameBytes(std::string_view Function, uint32_t LocalBytes, bool Calls) const = 0;

  /// Whether the intrinsic \p Name is a barrier of a block.
  virtual bool isBarrier(std::string_view Name) const = 0;

  /// The lanes of a warp share one program counter.
  virtual bool runsInLockStep() const { return false; }
  /// If not, the code generator makes every atomic read-modify-write a relaxed one.
  virtual bool ordersReadModifyWrites() const { return true; }
  /// Kernels read their arguments from Launch::ArgumentAddress, as they read any constant.
  virtual bool keepsArgumentsInMemory() const { return false; }
  /// Adds what the vendor's code generator would, before anything else is done to the module.
  virtual void prepare(llvm::Module &) const {}
  /// Becomes Program::Kernel::Variant.
  virtual uint32_t kernelVariant(const llvm::Function &) const { return 0; }
};

/// Removes \p Prefix from \p Text if it is there.
inline bool consume(std::string_view &Text, std::string_view Prefix) {
  bool Found = Text.starts_with(Prefix);
  Text.remove_prefix(Found ? Prefix.size() : 0);
  return Found;
}

namespace detail {

template <typename T> using BitsOf = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

template <typename T> T fromBits(uint64_t Bits) {
  if constexpr (std::is_floating_point_v<T>)
    return std::bit_cast<T>(static_cast<BitsOf<T>>(Bits));
  else
    return static_cast<T>(Bits);
}

template <typename T> uint64_t toBits(T Value) {
  if constexpr (std::is_floating_point_v<T>)
    return std::bit_cast<BitsOf<T>>(Value);
  else
    return static_cast<uint64_t>(Value);
}

template <typename Lambda, typename Result, typename... Operands>
auto adapt(Result (Lambda::*)(const Site &, Operands...) const) {
  static_assert(sizeof...(Operands) <= Builtin::MaxOperands);
  return +[](const Site &At, uint64_t A, uint64_t B, uint64_t C, uint64_t D, uint64_t E) {
    const uint64_t Bits[] = {A, B, C, D, E};
    return [&]<size_t... I>(std::index_sequence<I...>) -> uint64_t {
      if constexpr (std::is_void_v<Result>)
        return Lambda{}(At, fromBits<Operands>(Bits[I])...), 0;
      else
        return toBits(Lambda{}(At, fromBits<Operands>(Bits[I])...));
    }(std::index_sequence_for<Operands...>{});
  };
}

} // namespace detail

/// Makes a Builtin of a lambda that captures nothing, and takes a Site and then typed operands.
template <typename Lambda> Builtin builtin(Lambda, uint32_t Variant = 0) {
  return {detail::adapt(&Lambda::operator()), Variant};
}

} // namespace ferry::sim
