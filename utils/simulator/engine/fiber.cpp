#include "utils/simulator/engine/fiber.h"

#include "utils/simulator/engine/report.h"

#include <array>
#include <bit>
#include <sys/mman.h>
#include <vector>

namespace ferry::sim {
namespace {

/// The middles of idle stacks, by the logarithm of their size. The warmest is at the back.
std::array<std::vector<std::byte *>, 32> IdleStacks;

void addStacks(std::vector<std::byte *> &Idle, size_t Bytes) {
  constexpr size_t Count = 32, Page = 4096, CacheLine = 64;
  size_t Stride = 2 * Bytes + Page;
  void *Slab = mmap(nullptr, Count * Stride, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Slab == MAP_FAILED)
    reportFatal("out of host memory for the stacks of GPU threads");
  madvise(Slab, Count * Stride, MADV_NOHUGEPAGE);
  // Staggered within the page, or the tops of all stacks would compete for the same cache sets.
  for (size_t I = 0; I < Count; ++I)
    Idle.push_back(static_cast<std::byte *>(Slab) + I * Stride + Bytes + Page / 2 + I * CacheLine);
}

} // namespace

void Fiber::takeStack(uint32_t Bytes) {
  SizeClass = std::countr_zero(Bytes);
  std::vector<std::byte *> &Idle = IdleStacks[SizeClass];
  if (Idle.empty())
    addStacks(Idle, Bytes);
  Middle = Idle.back();
  Idle.pop_back();
}

void Fiber::release() {
  if (Middle)
    IdleStacks[SizeClass].push_back(Middle);
  Middle = nullptr;
}

} // namespace ferry::sim
