#include "plugins/amdgpu/dispatch.h"

#include <algorithm>
#include <cstring>

namespace ferry::plugin::amdgpu {
namespace {

/// The start of what code objects v5 and v6 expect behind the parameters. The rest stays zero.
struct HiddenArguments {
  std::array<uint32_t, 3> Blocks;
  std::array<uint16_t, 3> Threads;
  /// Sizes of a partial last block, and offsets of the grid.
  std::array<std::byte, 46> Zeros;
  uint16_t Dimensions;
  /// Services of HIP and OpenCL.
  std::array<std::byte, 54> MoreZeros;
  uint32_t DynamicSharedBytes;
};
static_assert(offsetof(HiddenArguments, Dimensions) == 64 &&
              offsetof(HiddenArguments, DynamicSharedBytes) == 120);
constexpr size_t QueueArgumentOffset = 200;

size_t hiddenOffset(const AmdKernel &Code) {
  return std::min((Code.Needs.ParameterBytes + 7) & ~7U, Code.Needs.ArgumentBytes);
}

} // namespace

Error checkLaunch(const Agent &Gpu, const AmdKernel &Code, const Grid &Shape,
                  size_t ParameterBytes) {
  if (ParameterBytes < Code.Needs.ParameterBytes)
    return failure("the kernel takes {} bytes of parameters, not {}", Code.Needs.ParameterBytes,
                   ParameterBytes);
  // Three factors of 32 bits could overflow any integer.
  double BlockThreads = 1;
  for (size_t Axis = 0; Axis < 3; ++Axis) {
    BlockThreads *= Shape.Threads[Axis];
    if (uint64_t Threads = uint64_t{Shape.Blocks[Axis]} * Shape.Threads[Axis];
        !Threads || Threads > UINT32_MAX)
      return failure("a grid has from 1 to {} threads along {}, not {}", UINT32_MAX, "xyz"[Axis],
                     Threads);
    if (Shape.Blocks[Axis] > Gpu.MaxBlocks[Axis])
      return failure("a grid has at most {} blocks along {}, not {}", Gpu.MaxBlocks[Axis],
                     "xyz"[Axis], Shape.Blocks[Axis]);
  }
  if (BlockThreads > Code.MaxThreads)
    return failure("the kernel takes at most {} threads in a block, not {:.0f}", Code.MaxThreads,
                   BlockThreads);
  if (uint64_t{Code.Needs.SharedBytes} + Shape.DynamicSharedBytes > Gpu.MaxSharedBytes)
    return failure("asking for {} bytes of shared memory: the GPU has {} for a block, and the "
                   "kernel itself takes {}",
                   Shape.DynamicSharedBytes, Gpu.MaxSharedBytes, Code.Needs.SharedBytes);
  return {};
}

hsa_kernel_dispatch_packet_t prepareDispatch(const AmdKernel &Code, const Grid &Shape,
                                             std::span<const std::byte> Parameters,
                                             std::byte *Block) {
  HiddenArguments Hidden{};
  Hidden.Blocks = Shape.Blocks;
  Hidden.DynamicSharedBytes = Shape.DynamicSharedBytes;
  Hidden.Dimensions = 1;
  for (uint16_t Axis = 0; Axis < 3; ++Axis) {
    Hidden.Threads[Axis] = Shape.Threads[Axis];
    if (Shape.Blocks[Axis] > 1 || Shape.Threads[Axis] > 1)
      Hidden.Dimensions = Axis + 1;
  }
  // The compiler cuts the segment short behind the last hidden argument that the kernel reads.
  size_t HiddenBytes = Code.Needs.ArgumentBytes - hiddenOffset(Code);
  std::memset(Block, 0, Code.Needs.ArgumentBytes);
  std::ranges::copy(Parameters.first(Code.Needs.ParameterBytes), Block);
  std::memcpy(Block + hiddenOffset(Code), &Hidden, std::min(sizeof Hidden, HiddenBytes));

  hsa_kernel_dispatch_packet_t Packet{};
  Packet.setup = Hidden.Dimensions << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS;
  Packet.workgroup_size_x = Shape.Threads[0];
  Packet.workgroup_size_y = Shape.Threads[1];
  Packet.workgroup_size_z = Shape.Threads[2];
  Packet.grid_size_x = Shape.Blocks[0] * Shape.Threads[0];
  Packet.grid_size_y = Shape.Blocks[1] * Shape.Threads[1];
  Packet.grid_size_z = Shape.Blocks[2] * Shape.Threads[2];
  Packet.private_segment_size = Code.PrivateBytes;
  Packet.group_segment_size = Code.Needs.SharedBytes + Shape.DynamicSharedBytes;
  Packet.kernel_object = Code.Object;
  Packet.kernarg_address = Block;
  return Packet;
}

void setQueueArgument(const AmdKernel &Code, std::byte *Block, const hsa_queue_t *Queue) {
  auto Address = reinterpret_cast<uint64_t>(Queue);
  if (size_t At = hiddenOffset(Code) + QueueArgumentOffset;
      At + sizeof Address <= Code.Needs.ArgumentBytes)
    std::memcpy(Block + At, &Address, sizeof Address);
}

} // namespace ferry::plugin::amdgpu
