// NVIDIA's heap is the driver's.
#include "runtime/gpu/libc/raw_heap.h"

#include "runtime/gpu/gpu.h"

namespace ferry::device::raw_heap {

void *take(size_t Bytes) { return gpu::heapAllocate(Bytes); }
void giveBack(void *Block, size_t) { gpu::heapFree(Block); }
bool mayContain(const void *) { return true; }

} // namespace ferry::device::raw_heap
