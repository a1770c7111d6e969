// What `kernel<<<...>>>(...)` becomes under -foffload-via-llvm. A launch returns when it is done.
#include "runtime/abi/routines.h"
#include "runtime/launch/packed_launch.h"
#include "runtime/process/constructs.h"

namespace ferry::abi {
namespace {

struct Extent {
  uint32_t X, Y, Z;
};

struct PackedParameters {
  size_t Bytes;
  const std::byte *Data;
};

/// A stack, since a launch's arguments may themselves launch. A launch may come from an exit
/// handler, so this has no destructor.
struct Configuration {
  Extent Blocks, Threads;
  size_t SharedBytes;
  void *Stream;
  Configuration *Outer;
};
constinit thread_local Configuration *Pushed = nullptr;

} // namespace

FERRY_EXPORT unsigned __llvmPushCallConfiguration(Extent Blocks, Extent Threads, size_t SharedBytes,
                                                  void *Stream) {
  Pushed = new Configuration{Blocks, Threads, SharedBytes, Stream, Pushed};
  return 0;
}

FERRY_EXPORT unsigned __llvmPopCallConfiguration(Extent *Blocks, Extent *Threads,
                                                 size_t *SharedBytes, void **Stream) {
  if (!Pushed)
    fatal(failure("a kernel was called as a plain function; launch it with <<<blocks, threads>>>"));
  std::unique_ptr<Configuration> Top(std::exchange(Pushed, Pushed->Outer));
  *Blocks = Top->Blocks;
  *Threads = Top->Threads;
  *SharedBytes = Top->SharedBytes;
  *Stream = Top->Stream;
  return 0;
}

FERRY_EXPORT unsigned llvmLaunchKernel(const void *Stub, Extent Blocks, Extent Threads,
                                       const PackedParameters *Parameters, size_t SharedBytes,
                                       void *Stream) {
  // Clang's dim3 leaves the other axes at zero, which stands for one.
  if (!Blocks.X || !Threads.X)
    return statusOf(__func__, failure("the grid has {} blocks of {} threads", Blocks.X, Threads.X));
  if (Stream)
    fatal(failure("a <<<...>>> launch names a stream, which Ferry cannot order it in; wait for "
                  "that stream, and launch without it"));
  DataEnvironment *Target = Runtime::get().deviceForConstruct(MinusOneDevice, {});
  if (!Target)
    fatal(failure("a <<<...>>> launch has no host version, and the default device is the host; "
                  "run on a GPU, or on a simulated one"));
  LaunchRequest Asked{{Blocks.X, Blocks.Y, Blocks.Z},
                      {Threads.X, Threads.Y, Threads.Z},
                      0,
                      static_cast<uint32_t>(std::min<size_t>(SharedBytes, UINT32_MAX))};
  runNow(*Target, Episode::Region, {}, [&](Execution &Run) -> Error {
    FERRY_TRY(Run.findCode(Stub));
    FERRY_TRY(launchPacked(*Run.On, *Run.Code, Asked, {Parameters->Data, Parameters->Bytes}));
    return Run.On->finish();
  });
  return 0;
}

} // namespace ferry::abi
