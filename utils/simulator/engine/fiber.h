#pragma once

#include <boost/context/detail/fcontext.hpp>

#include <cstddef>
#include <cstdint>

namespace ferry::sim {

/// A stack and a suspended execution on it. Guarded by the scheduler's lock.
///
/// Boost's fiber class unwinds an unfinished stack with an exception, which compiled device code
/// cannot pass, and kernels that fault or exit early leave such stacks. So this uses the context
/// switch beneath it, and simply drops the frames.
class Fiber {
public:
  Fiber() = default;
  Fiber(const Fiber &) = delete;
  Fiber &operator=(const Fiber &) = delete;
  ~Fiber() { release(); }

  /// Takes a pooled stack with at least \p Bytes for frames, and as many for locals().
  /// \p Bytes is a power of two. \p Entry must not return.
  void start(uint32_t Bytes, void (*Entry)());
  void release();
  bool started() const { return Middle != nullptr; }

  /// Runs the fiber until it suspends.
  void resume() { Other = boost::context::detail::jump_fcontext(Other, this).fctx; }
  /// Called on the fiber: returns to resume()'s caller.
  void suspend() { Other = boost::context::detail::jump_fcontext(Other, nullptr).fctx; }

  /// Memory that grows up from where the frames grow down, so a shallow fiber touches one page.
  std::byte *locals() const { return Middle; }

private:
  static void begin(boost::context::detail::transfer_t From);

  /// The fiber while it is suspended, and its resumer while it runs.
  boost::context::detail::fcontext_t Other = nullptr;
  std::byte *Middle = nullptr;
  void (*Body)() = nullptr;
  uint32_t SizeClass = 0;
};

} // namespace ferry::sim
