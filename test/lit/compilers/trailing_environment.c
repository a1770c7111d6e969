// Clang 23's kernels for a GPU take the launch environment last, and in a layout of their own. The
// simulator cannot read that compiler's IR, so both halves are written out here. The suite for
// clang 23 checks in mapping/kernels_of_23.test that its output is like this.
// REQUIRES: simulated
// DEFINE: %{gpu} = %clang --target=%triple -O2 -flto -nogpulib -nostdlib -nostdlibinc -Wl,-mllvm=-lto-embed-bitcode=optimized
// RUN: %{gpu} %if nvidia %{ -march=%arch --cuda-path=%cuda -Wno-unknown-cuda-version %} %else %{ -mcpu=%arch %} %s -o %t.image
// RUN: %clang -std=c23 -DIMAGE='"%t.image"' %s -L%ferry-lib -L%llvm-lib -lomptarget -lomp -o %t
// RUN: %ferry run -- %t
// RUN: rm -rf %t.record && %ferry run --record %t.record -- %t && %ferry replay %t.record
#include <stdint.h>

enum { Teams = 2000, RecordBytes = 256 };

struct LaunchEnvironment {
  char *Records, *Fallback;
  uint32_t FinishedTeams, SharedBytes;
};

#if defined(__NVPTX__) || defined(__AMDGCN__)
#include <gpuintrin.h>

#define EXPORTED __attribute__((used, visibility("protected")))
struct KernelEnvironment {
  uint8_t StateMachine, Nests, Mode;
  int32_t Threads[2], TeamBounds[2], Record;
  void *Pointers[2];
};
// The pointer follows where clang 22 has the number of records.
EXPORTED const struct KernelEnvironment reduce_kernel_environment = {
    0, 0, 2, {1, 1}, {0}, RecordBytes, {(void *)1}};
EXPORTED const struct KernelEnvironment plain_kernel_environment = {0, 0, 2, {1, 1}, {0}, 0, {0}};

/// The last team to finish adds up the records.
EXPORTED __gpu_kernel void reduce(long *Sum, long Each, struct LaunchEnvironment *Own) {
  long *Records = (long *)Own->Records;
  const int Stride = RecordBytes / sizeof(long);
  __atomic_store_n(&Records[__gpu_block_id_x() * Stride], Each, __ATOMIC_SEQ_CST);
  if (__atomic_fetch_add(&Own->FinishedTeams, 1, __ATOMIC_SEQ_CST) != __gpu_num_blocks_x() - 1)
    return;
  for (int Team = 0; Team < Teams; ++Team)
    *Sum += __atomic_load_n(&Records[Team * Stride], __ATOMIC_SEQ_CST);
}

EXPORTED __gpu_kernel void plain(long *Sum, long Each, struct LaunchEnvironment *Own) {
  *Sum = Own ? Own->SharedBytes : Each;
}
#else
#include "../mapping/Inputs/abi.h"

static _Alignas(8) const unsigned char Image[] = {
#ifdef IMAGE
#embed IMAGE
#else
    0
#endif
};
static char Reduce, Plain;
static struct OffloadEntry Entries[] = {{{0, 0x10001}, &Reduce, "reduce", {0}},
                                        {{0, 0x10001}, &Plain, "plain", {0}}};
static const void *Images[] = {Image, Image + sizeof Image, Entries, Entries + 2};
static const void *Binary[] = {(void *)1, (const void *)Images, Entries, Entries + 2};
void __tgt_register_lib(const void *);

static long run(void *Region, uint32_t TeamCount, uint32_t SharedBytes) {
  long Sum = 0;
  struct Items List = {0};
  addItem(&List, &Sum, &Sum, sizeof Sum, Parameter | To | From);
  addValue(&List, 7);
  addValue(&List, 0);
  struct KernelArguments Arguments = kernelArguments(&List, 0);
  Arguments.Version = 5;
  Arguments.Teams[0] = TeamCount;
  Arguments.SharedBytes = SharedBytes;
  EXPECT_EQ(__tgt_target_kernel(NULL, DefaultDevice, 0, 0, Region, &Arguments), 0, "offloading");
  return Sum;
}

int main(void) {
  __tgt_register_lib((const void *)Binary);
  for (int Round = 0; Round < 2; ++Round)
    EXPECT_EQ(run(&Reduce, Teams, 0), 7 * Teams, "round %d", Round);
  EXPECT_EQ(run(&Plain, 1, 0), 7, "a kernel that needs no environment");
  EXPECT_EQ(run(&Plain, 1, 96), 96, "the size of dynamic shared memory");
}
#endif
