// malloc and free. All launches on a device share the heap, and no thread waits for another.
#include "runtime/device/arena.h"
#include "runtime/device/arithmetic.h"
#include "runtime/device/failure.h"
#include "runtime/device/libc/libc.h"
#include "runtime/device/libc/services.h"

using namespace ferry;
using namespace ferry::device;

namespace {

/// It lies before each block.
struct alignas(Arena::Alignment) Header {
  /// With the header.
  uint64_t Bytes;
  /// The header's own address while the block is in use.
  const Header *Self;
};

constexpr uint64_t BytesPerWord = 2 * sizeof(Header) * Arena::UnitsPerWord;
constexpr uint64_t MaxWords = UINT32_MAX / Arena::UnitsPerWord;

/// The arena's claims come out of the heap too.
uint32_t claimWords() {
  const uint64_t Bytes = max(serviceTable().MemoryBytes, services::ReservedBytes);
  return min((Bytes - services::ReservedBytes) / (BytesPerWord + sizeof(uint32_t)), MaxWords);
}

Arena heap(uint32_t Words) {
  char *Start = static_cast<char *>(serviceTable().Memory) + services::ReservedBytes;
  const uint64_t Bytes = Words * BytesPerWord;
  return {Start, Bytes, reinterpret_cast<uint32_t *>(Start + Bytes), Words, gpu::Scope::Device};
}

} // namespace

extern "C" {

[[gnu::weak, gnu::noinline, gnu::flatten]] void *malloc(size_t Bytes) {
  const uint32_t Words = claimWords();
  if (Words == 0 || __builtin_add_overflow(Bytes, sizeof(Header), &Bytes))
    return nullptr;
  // Small blocks start out in one eighth of the heap, so that they leave room for large ones.
  const uint32_t Spread = (gpu::blockId() * gpu::blockSize() + gpu::threadId()) % (Words / 8 + 1);
  auto *Taken = static_cast<Header *>(heap(Words).take(Bytes, Spread));
  if (!Taken)
    return nullptr;
  *Taken = {Bytes, Taken};
  return Taken + 1;
}

[[gnu::weak, gnu::noinline]] void free(void *Block) {
  if (!Block)
    return;
  Header *Taken = static_cast<Header *>(Block) - 1;
  const uint32_t Words = claimWords();
  if (Words == 0 || !heap(Words).contains(Taken) || Taken->Self != Taken)
    fail("ferry: error: a kernel frees 0x%llx, which is not a block of the device heap or is free "
         "already; free only what a kernel's malloc returned, and only once\n",
         Block);
  Taken->Self = nullptr;
  heap(Words).giveBack(Taken, Taken->Bytes);
}

} // extern "C"
