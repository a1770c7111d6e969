// Every replaceable `new` and `delete`. Each form calls the one that the standard says it does, so
// a program that replaces the basic ones has replaced them all.
#include "runtime/gpu/failure.h"
#include "runtime/gpu/libc/libc.h"

// Device code has no <new>.
// NOLINTBEGIN(bugprone-std-namespace-modification)
namespace std {
enum class align_val_t : size_t {};
struct nothrow_t {};
[[gnu::weak]] __attribute__((address_space(1))) extern const nothrow_t nothrow = {};
} // namespace std
// NOLINTEND(bugprone-std-namespace-modification)

using Align = std::align_val_t;
using NoThrow = const std::nothrow_t &;

namespace {

/// A kernel cannot throw, and compiled code does not look for null.
void *required(void *Block, size_t Bytes) {
  if (!Block)
    ferry::device::fail("ferry: error: a kernel's `new` finds no room for %llu bytes; raise "
                        "LIBOMPTARGET_HEAP_SIZE, or use `new (std::nothrow)`\n",
                        Bytes);
  return Block;
}

} // namespace

[[gnu::weak]] void *operator new(size_t Bytes) { return required(malloc(Bytes), Bytes); }
[[gnu::weak]] void *operator new(size_t Bytes, Align To) {
  return required(aligned_alloc(size_t(To), Bytes), Bytes);
}
[[gnu::weak]] void *operator new[](size_t Bytes) { return operator new(Bytes); }
[[gnu::weak]] void *operator new[](size_t Bytes, Align To) { return operator new(Bytes, To); }

// These are the exception: the basic forms would stop the kernel.
[[gnu::weak]] void *operator new(size_t Bytes, NoThrow) noexcept { return malloc(Bytes); }
[[gnu::weak]] void *operator new(size_t Bytes, Align To, NoThrow) noexcept {
  return aligned_alloc(size_t(To), Bytes);
}
[[gnu::weak]] void *operator new[](size_t Bytes, NoThrow Tag) noexcept {
  return operator new(Bytes, Tag);
}
[[gnu::weak]] void *operator new[](size_t Bytes, Align To, NoThrow Tag) noexcept {
  return operator new(Bytes, To, Tag);
}

[[gnu::weak]] void operator delete(void *Block) noexcept { free(Block); }
[[gnu::weak]] void operator delete(void *Block, size_t) noexcept { operator delete(Block); }
[[gnu::weak]] void operator delete(void *Block, NoThrow) noexcept { operator delete(Block); }
[[gnu::weak]] void operator delete[](void *Block) noexcept { operator delete(Block); }
[[gnu::weak]] void operator delete[](void *Block, size_t) noexcept { operator delete[](Block); }
[[gnu::weak]] void operator delete[](void *Block, NoThrow) noexcept { operator delete[](Block); }

[[gnu::weak]] void operator delete(void *Block, Align) noexcept { free(Block); }
[[gnu::weak]] void operator delete(void *Block, size_t, Align To) noexcept {
  operator delete(Block, To);
}
[[gnu::weak]] void operator delete(void *Block, Align To, NoThrow) noexcept {
  operator delete(Block, To);
}
[[gnu::weak]] void operator delete[](void *Block, Align To) noexcept { operator delete(Block, To); }
[[gnu::weak]] void operator delete[](void *Block, size_t, Align To) noexcept {
  operator delete[](Block, To);
}
[[gnu::weak]] void operator delete[](void *Block, Align To, NoThrow) noexcept {
  operator delete[](Block, To);
}
