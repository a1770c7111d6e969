// A variable goes to the first of three places that has room: the team's shared memory, the
// launch's overflow area, the device heap.
#include "runtime/gpu/openmp/shared_variables.h"

#include "runtime/gpu/arena.h"
#include "runtime/gpu/failure.h"
#include "runtime/gpu/openmp/team.h"

using namespace ferry;
using namespace ferry::device;

namespace {

/// Only a kernel that asks for a shared variable pays for it.
constexpr uint32_t TeamBytes = 4096;
constexpr uint32_t TeamClaimWords = TeamBytes / Arena::Alignment / Arena::UnitsPerWord;

FERRY_SHARED uint32_t TeamClaims[TeamClaimWords];
alignas(Arena::Alignment) FERRY_SHARED char TeamMemory[TeamBytes];

Arena teamArena() {
  return {(char *)TeamMemory, TeamBytes, (uint32_t *)TeamClaims, TeamClaimWords, gpu::Scope::Team};
}

Arena launchArena() {
  auto &Launch = *launchState();
  return {Launch.Overflow, Launch.OverflowBytes, Launch.OverflowClaims, abi::OverflowClaimWords,
          gpu::Scope::Device};
}

// The checker knows these two by name.
void *allocate(uint64_t Bytes) asm("__ferry_take_variable");
void release(void *Block, uint64_t Bytes) asm("__ferry_free_variable");

[[gnu::noinline, gnu::flatten]] void *allocate(uint64_t Bytes) {
  if (void *Block = teamArena().take(Bytes, gpu::threadId()))
    return Block;
  if (launchState())
    if (void *Block = launchArena().take(Bytes, gpu::blockId() + gpu::threadId()))
      return Block;
  if (void *Block = gpu::heapAllocate(Bytes))
    return Block;
  fail("ferry: error: team %llu has no room for a local variable of %llu bytes that threads may "
       "share; raise LIBOMPTARGET_HEAP_SIZE, or use fewer teams\n",
       gpu::blockId(), Bytes);
}

[[gnu::noinline, gnu::flatten]] void release(void *Block, uint64_t Bytes) {
  if (teamArena().contains(Block))
    teamArena().giveBack(Block, Bytes);
  else if (launchState() && launchArena().contains(Block))
    launchArena().giveBack(Block, Bytes);
  else
    gpu::heapFree(Block);
}

} // namespace

void *ferry::device::allocateShared(uint64_t Bytes) { return allocate(Bytes); }
void ferry::device::releaseShared(void *Block, uint64_t Bytes) { release(Block, Bytes); }

void ferry::device::resetSharedVariables() {
  for (uint32_t I = 0; I < TeamClaimWords; ++I)
    TeamClaims[I] = 0;
}

extern "C" {

void *__kmpc_alloc_shared(uint64_t Bytes) { return allocate(Bytes); }
void __kmpc_free_shared(void *Block, uint64_t Bytes) { release(Block, Bytes); }

} // extern "C"
