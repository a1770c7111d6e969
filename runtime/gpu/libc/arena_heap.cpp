// AMD's heap is an arena in memory that the plugin provides. No thread waits for another.
#include "runtime/gpu/libc/raw_heap.h"

#include "runtime/gpu/arena.h"
#include "runtime/gpu/arithmetic.h"
#include "runtime/gpu/libc/services.h"

namespace ferry::device::raw_heap {
namespace {

constexpr uint64_t BytesPerWord = 2 * Alignment * Arena::UnitsPerWord;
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

[[gnu::noinline, gnu::flatten]] void *take(size_t Bytes) {
  const uint32_t Words = claimWords();
  if (Words == 0)
    return nullptr;
  // Small blocks start out in one eighth of the heap, so that they leave room for large ones.
  const uint32_t Spread = (gpu::blockId() * gpu::blockSize() + gpu::threadId()) % (Words / 8 + 1);
  return heap(Words).take(Bytes, Spread);
}

void giveBack(void *Block, size_t Bytes) { heap(claimWords()).giveBack(Block, Bytes); }

bool mayContain(const void *Address) {
  const uint32_t Words = claimWords();
  return Words != 0 && heap(Words).contains(Address);
}

} // namespace ferry::device::raw_heap
