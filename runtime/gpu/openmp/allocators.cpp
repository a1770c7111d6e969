// OpenMP's allocators. Every memory space of a GPU is its heap.
#include "runtime/gpu/arithmetic.h"
#include "runtime/gpu/atomic.h"
#include "runtime/gpu/failure.h"
#include "runtime/gpu/openmp/task_frame.h"

using namespace ferry;
using namespace ferry::device;

namespace {

// The numbers of omp.h.
constexpr uintptr_t NullAllocator = 0, HostAllocator = 100, SharedAllocator = 101;
constexpr uintptr_t LastPredefined = 102;
constexpr uintptr_t HostSpace = 100, SharedSpace = 101;
constexpr uintptr_t DefaultValue = UINTPTR_MAX;
enum TraitKey : int32_t {
  Alignment = 2,
  PoolSize = 4,
  Fallback = 5,
  FallbackData = 6,
  LastKey = 8
};
enum FallbackKind : uintptr_t { ToDefault = 11, ToNull = 12, ToAbort = 13, ToAllocator = 14 };

struct Trait {
  int32_t Key;
  uintptr_t Value;
};

/// What a handle that is not predefined points at. Any thread of the device may use it.
struct Allocator {
  uint64_t Alignment = 1;
  uint64_t PoolBytes = UINT64_MAX;
  uint64_t UsedBytes = 0;
  uintptr_t Fallback = ToDefault;
  uintptr_t FallbackAllocator = NullAllocator;
};

/// Lies just before each block.
struct Header {
  void *Start;
  uint64_t Bytes;
  /// The allocator that supplied the block, and the one that was asked.
  uintptr_t Supplier, Asked;
};

constexpr uint64_t HeapAlignment = 16;
static_assert(sizeof(Header) % HeapAlignment == 0);

Header &headerOf(void *Block) { return static_cast<Header *>(Block)[-1]; }

Allocator *custom(uintptr_t Handle) {
  return Handle > LastPredefined ? reinterpret_cast<Allocator *>(Handle) : nullptr;
}

bool isPowerOfTwo(uint64_t Value) { return __builtin_popcountll(Value) == 1; }

bool reserve(Allocator &From, uint64_t Bytes) {
  uint64_t Used = relaxed::load(From.UsedBytes);
  while (Bytes <= From.PoolBytes - Used)
    if (relaxed::compareExchange(From.UsedBytes, Used, Used + Bytes))
      return true;
  return false;
}

void unreserve(uintptr_t Handle, uint64_t Bytes) {
  if (Allocator *From = custom(Handle))
    __atomic_fetch_sub(&From->UsedBytes, Bytes, __ATOMIC_RELAXED);
}

void *tryAllocate(uint64_t Align, uint64_t Bytes, uintptr_t Handle, uintptr_t Asked) {
  uint64_t Total;
  if (__builtin_add_overflow(Bytes, sizeof(Header) + Align - HeapAlignment, &Total) ||
      (custom(Handle) && !reserve(*custom(Handle), Bytes)))
    return nullptr;
  char *Start = static_cast<char *>(gpu::heapAllocate(Total));
  if (!Start) {
    unreserve(Handle, Bytes);
    return nullptr;
  }
  void *Block = __builtin_align_up(Start + sizeof(Header), Align);
  headerOf(Block) = {Start, Bytes, Handle, Asked};
  return Block;
}

[[gnu::noinline]] void *allocate(uint64_t Align, uint64_t Bytes, uintptr_t Asked) {
  if (Bytes == 0 || !isPowerOfTwo(Align))
    return nullptr;
  Align = max(Align, HeapAlignment);
  for (uintptr_t Handle = Asked;;) {
    if (Handle == HostAllocator || Handle == SharedAllocator)
      fail("ferry: error: a kernel cannot allocate host or managed memory; allocate it before the "
           "target region\n");
    const Allocator *From = custom(Handle);
    if (From)
      Align = max(Align, From->Alignment);
    void *Block = tryAllocate(Align, Bytes, Handle, Asked);
    if (Block || !From || From->Fallback == ToNull)
      return Block;
    if (From->Fallback == ToAbort)
      fail("ferry: error: an allocator whose fallback is abort_fb has no room for %llu bytes; "
           "raise its pool_size or LIBOMPTARGET_HEAP_SIZE\n",
           Bytes);
    Handle = From->Fallback == ToAllocator ? From->FallbackAllocator : DefaultAllocator;
  }
}

uintptr_t orDefault(uintptr_t Handle) {
  return Handle == NullAllocator ? controls().Allocator : Handle;
}

void *allocateZeroed(uint64_t Align, uint64_t Count, uint64_t Each, uintptr_t Handle) {
  uint64_t Bytes;
  if (__builtin_mul_overflow(Count, Each, &Bytes))
    Bytes = UINT64_MAX;
  void *Block = allocate(Align, Bytes, orDefault(Handle));
  if (Block)
    __builtin_memset(Block, 0, Bytes);
  return Block;
}

/// Compiled code does not check for null.
void *allocateOrFail(uint64_t Align, uint64_t Bytes, void *Handle) {
  void *Block =
      allocate(Align, max<uint64_t>(Bytes, 1), orDefault(reinterpret_cast<uintptr_t>(Handle)));
  if (!Block)
    fail("ferry: error: an allocator has no room for a variable of %llu bytes; raise its "
         "pool_size or LIBOMPTARGET_HEAP_SIZE\n",
         Bytes);
  return Block;
}

[[gnu::noinline]] void release(void *Block) {
  if (!Block)
    return;
  const Header H = headerOf(Block);
  gpu::heapFree(H.Start);
  unreserve(H.Supplier, H.Bytes);
}

/// Returns whether the trait is valid. The heap satisfies every value of those that it ignores.
bool apply(Allocator &To, Trait T) {
  if (T.Key < 1 || T.Key > LastKey)
    return false;
  if (T.Value == DefaultValue)
    return true;
  switch (T.Key) {
  case Alignment:
    To.Alignment = T.Value;
    return isPowerOfTwo(T.Value);
  case PoolSize:
    To.PoolBytes = T.Value;
    return T.Value > 0;
  case Fallback:
    To.Fallback = T.Value;
    return T.Value >= ToDefault && T.Value <= ToAllocator;
  case FallbackData:
    To.FallbackAllocator = T.Value;
    return true;
  default:
    return true;
  }
}

} // namespace

extern "C" {

uintptr_t omp_init_allocator(uintptr_t Space, int Count, const Trait *Traits) {
  Allocator Described;
  for (int I = 0; I < Count; ++I)
    if (!apply(Described, Traits[I]))
      return NullAllocator;
  if (Space == HostSpace || Space == SharedSpace ||
      (Described.Fallback == ToAllocator && Described.FallbackAllocator == NullAllocator))
    return NullAllocator;
  auto *Made = static_cast<Allocator *>(gpu::heapAllocate(sizeof(Allocator)));
  if (Made)
    *Made = Described;
  return reinterpret_cast<uintptr_t>(Made);
}

void omp_destroy_allocator(uintptr_t Handle) {
  if (Allocator *Made = custom(Handle))
    gpu::heapFree(Made);
}

void omp_set_default_allocator(uintptr_t Handle) {
  ownControls().Allocator = Handle == NullAllocator ? DefaultAllocator : Handle;
}
uintptr_t omp_get_default_allocator() { return controls().Allocator; }

void *omp_alloc(size_t Bytes, uintptr_t Handle) { return allocate(1, Bytes, orDefault(Handle)); }
void *omp_aligned_alloc(size_t Align, size_t Bytes, uintptr_t Handle) {
  return allocate(Align, Bytes, orDefault(Handle));
}
void *omp_calloc(size_t Count, size_t Each, uintptr_t Handle) {
  return allocateZeroed(1, Count, Each, Handle);
}
void *omp_aligned_calloc(size_t Align, size_t Count, size_t Each, uintptr_t Handle) {
  return allocateZeroed(Align, Count, Each, Handle);
}

void *omp_realloc(void *Old, size_t Bytes, uintptr_t Handle, uintptr_t /*OldAllocator*/) {
  if (Old && Handle == NullAllocator)
    Handle = headerOf(Old).Asked;
  void *New = allocate(1, Bytes, orDefault(Handle));
  if (Old && New)
    __builtin_memcpy(New, Old, min<uint64_t>(Bytes, headerOf(Old).Bytes));
  if (New || Bytes == 0)
    release(Old);
  return New;
}

void omp_free(void *Block, uintptr_t /*Allocator*/) { release(Block); }

// Compiled code's own: for `depobj`, `allocate` and `uses_allocators`.
void *__kmpc_alloc(RegionHint, size_t Bytes, void *Handle) {
  return allocateOrFail(1, Bytes, Handle);
}
void *__kmpc_aligned_alloc(RegionHint, size_t Align, size_t Bytes, void *Handle) {
  return allocateOrFail(Align, Bytes, Handle);
}
void __kmpc_free(RegionHint, void *Block, void *) { release(Block); }

void *__kmpc_init_allocator(RegionHint, void *Space, int Count, const Trait *Traits) {
  return reinterpret_cast<void *>(
      omp_init_allocator(reinterpret_cast<uintptr_t>(Space), Count, Traits));
}
void __kmpc_destroy_allocator(RegionHint, void *Handle) {
  omp_destroy_allocator(reinterpret_cast<uintptr_t>(Handle));
}

} // extern "C"
