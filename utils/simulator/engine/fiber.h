#pragma once

#include <boost/context/detail/fcontext.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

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
  template <void (*Entry)()> void start(uint32_t Bytes) {
    takeStack(Bytes);
    Saved = boost::context::detail::make_fcontext(Middle, Bytes, [](auto From) {
      arrive(From);
      Entry();
    });
  }
  /// Takes the stack of \p Ended, on which the caller goes on running.
  void inherit(Fiber &Ended) {
    Middle = std::exchange(Ended.Middle, nullptr);
    SizeClass = Ended.SizeClass;
  }
  /// The fiber may still leave the stack afterwards, if no other starts first.
  void release();
  bool started() const { return Middle != nullptr; }

  /// Runs the fiber, and any that it hands over to, until one suspends.
  void resume() { jump(Resumer, Saved); }
  /// Called on the fiber: returns to resume()'s caller.
  void suspend() { jump(Saved, Resumer); }
  /// Called on the fiber: runs \p Next in its place.
  void handOver(Fiber &Next) { jump(Saved, Next.Saved); }

  /// Memory that grows up from where the frames grow down, so a shallow fiber touches one page.
  std::byte *locals() const { return Middle; }

private:
  using Context = boost::context::detail::fcontext_t;

  void takeStack(uint32_t Bytes);

  /// The side that is jumped to learns the context that was left, and files it.
  static void jump(Context &Leaving, Context To) {
    arrive(boost::context::detail::jump_fcontext(To, static_cast<void *>(&Leaving)));
  }
  static void arrive(boost::context::detail::transfer_t From) {
    *static_cast<Context *>(From.data) = From.fctx;
  }

  static inline Context Resumer = nullptr;
  Context Saved = nullptr;
  std::byte *Middle = nullptr;
  uint32_t SizeClass = 0;
};

} // namespace ferry::sim
