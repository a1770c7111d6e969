// malloc and its relatives.
#include "runtime/gpu/arithmetic.h"
#include "runtime/gpu/failure.h"
#include "runtime/gpu/libc/libc.h"
#include "runtime/gpu/libc/raw_heap.h"

using namespace ferry::device;

namespace {

/// It lies right before each block.
struct alignas(raw_heap::Alignment) Header {
  /// Of the raw memory: the padding, the header and the block.
  uint64_t Bytes;
  /// What lies before the header, to align the block.
  uint32_t Padding;
  /// seal(), while the block is in use.
  uint32_t Seal;

  uint32_t seal() const { return reinterpret_cast<uintptr_t>(this) | 1; }
  size_t room() const { return Bytes - Padding - sizeof(Header); }
};

/// \p Alignment is a power of two, and at least the raw heap's.
void *allocate(size_t Alignment, size_t Bytes) {
  if (Alignment > UINT32_MAX || __builtin_add_overflow(Bytes, Alignment, &Bytes))
    return nullptr;
  char *Raw = static_cast<char *>(raw_heap::take(Bytes));
  if (!Raw)
    return nullptr;
  const uint32_t Padding = -reinterpret_cast<uintptr_t>(Raw + sizeof(Header)) & (Alignment - 1);
  auto *Taken = reinterpret_cast<Header *>(Raw + Padding);
  *Taken = {Bytes, Padding, Taken->seal()};
  return Taken + 1;
}

Header &headerOf(void *Block) {
  Header *Taken = static_cast<Header *>(Block) - 1;
  if (reinterpret_cast<uintptr_t>(Block) % alignof(Header) != 0 || !raw_heap::mayContain(Taken) ||
      Taken->Seal != Taken->seal())
    fail("ferry: error: a kernel frees 0x%llx, which is not a block of the device heap or is free "
         "already; free only what a kernel's malloc returned, and only once\n",
         Block);
  return *Taken;
}

} // namespace

extern "C" {

[[gnu::weak, gnu::noinline]] void *malloc(size_t Bytes) { return allocate(sizeof(Header), Bytes); }

[[gnu::weak, gnu::noinline]] void *aligned_alloc(size_t Alignment, size_t Bytes) {
  return __builtin_popcountl(Alignment) == 1 ? allocate(max(Alignment, sizeof(Header)), Bytes)
                                             : nullptr;
}

[[gnu::weak, gnu::noinline]] void free(void *Block) {
  if (!Block)
    return;
  Header &Taken = headerOf(Block);
  Taken.Seal = 0;
  raw_heap::giveBack(reinterpret_cast<char *>(&Taken) - Taken.Padding, Taken.Bytes);
}

// Without the attribute, the optimizer may turn this into a call of calloc.
[[gnu::weak, clang::no_builtin]] void *calloc(size_t Count, size_t Each) {
  size_t Bytes = 0;
  void *Block = __builtin_mul_overflow(Count, Each, &Bytes) ? nullptr : malloc(Bytes);
  return Block ? __builtin_memset(Block, 0, Bytes) : nullptr;
}

[[gnu::weak, gnu::noinline]] void *realloc(void *Block, size_t Bytes) {
  if (!Block)
    return malloc(Bytes);
  const size_t Room = headerOf(Block).room();
  void *Moved = malloc(Bytes);
  if (!Moved)
    return Bytes <= Room ? Block : nullptr;
  __builtin_memcpy(Moved, Block, min(Room, Bytes));
  free(Block);
  return Moved;
}

} // extern "C"
