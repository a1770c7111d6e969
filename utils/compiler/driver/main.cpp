// ferry-cc and ferry-c++: clang, set up to build OpenMP offload programs on Ferry.
#include "utils/compiler/driver/choice.h"
#include "utils/compiler/driver/command.h"
#include "utils/compiler/driver/installation.h"
#include "utils/compiler/driver/preprocessing.h"
#include "utils/compiler/driver/running.h"

#include <fmt/format.h>
#include <iomanip>
#include <iostream>

using namespace ferry::wrapper;

namespace {

constexpr std::string_view Usage = R"(usage: {0} [--offload-arch=LIST] [OPTION...] CLANG-ARGUMENT...

Compiles and links OpenMP offload programs on Ferry, as mpicc does MPI programs.

  --offload-arch=LIST  the devices to build for, separated by commas: host, sm_NN, gfxNNN,
                       or native for the GPU that `ferry arch` prints (default: native, or
                       host without a GPU; a link also keeps what its inputs were built for)
  --jit                ship only IR, which is compiled for the GPU at hand on first use;
                       unless LIST names a GPU, it covers every NVIDIA and AMD GPU
  --cuda-path=DIR      the CUDA toolkit (default: $FERRY_CUDA_ROOT, else Ferry's own)
  --rocm-path=DIR      ROCm's device libraries, which only math on AMD GPUs needs
                       (default: $FERRY_ROCM_ROOT, else Ferry's own)
  --general-runtime    do not lower these files' kernels; they run on the general device runtime
  --no-embed-ir        leave out the IR that the JIT and the simulator need, to save space
  --showme:compile, --showme:link
                       print what that step passes to clang, as a response file
  --help, --version

Clang's own ways to name a GPU work too. Every other argument goes to {1}.

example: {0} -O2 --offload-arch=sm_90,gfx90a,host heat.c -o heat
)";

int printQuoted(const std::vector<std::string> &Arguments) {
  for (const std::string &Argument : Arguments)
    std::cout << std::quoted(Argument) << '\n';
  return std::cout.flush() ? 0 : 1;
}

int run(Request R) {
  if (R.Help) {
    fmt::print(Usage, FERRY_WRAPPER, FERRY_CLANG);
    return 0;
  }
  if (R.Version) {
    fmt::print("{} {}\n", FERRY_WRAPPER, FERRY_VERSION);
    become({FERRY_CLANG, "--version"});
  }
  if (R.Shows == Showing::CompileConfig || R.Shows == Showing::LinkConfig)
    return printQuoted(configArguments(R.Shows == Showing::LinkConfig));
  const bool Compiles = R.hasInput(Input::Source) || R.Shows != Showing::Nothing;
  R.Links |= R.Shows == Showing::Link;
  if (const auto NoGpu = chooseTargets(R, Compiles, FERRY_WRAPPER); NoGpu && (Compiles || !R.Links))
    noteNoGpu(R, *NoGpu, FERRY_WRAPPER);
  const std::filesystem::path LibraryDir = installationDir() / "lib";
  if (R.Shows != Showing::Nothing)
    return printQuoted(clangArguments(R, LibraryDir));
  prepareProcess(R);
  if (preprocessesForGpus(R))
    return preprocess(R, FERRY_CLANG, LibraryDir);
  become(commandOf(FERRY_CLANG, clangArguments(R, LibraryDir)));
}

} // namespace

int main(int Argc, char **Argv) {
  try {
    return run(parseRequest({Argv + 1, Argv + Argc}));
  } catch (const std::exception &Error) {
    fmt::print(stderr, "{}: error: {}\n", FERRY_WRAPPER, Error.what());
    return 1;
  }
}
