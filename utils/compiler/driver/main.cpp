// ferry-cc and ferry-c++: clang, set up to build OpenMP offload programs on Ferry.
#include "utils/compiler/driver/choice.h"
#include "utils/compiler/driver/command.h"
#include "utils/compiler/driver/installation.h"

#include <cerrno>
#include <cstring>
#include <fmt/format.h>
#include <iomanip>
#include <iostream>
#include <unistd.h>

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

Every other argument goes to {1}.

example: {0} -O2 --offload-arch=sm_90,gfx90a,host heat.c -o heat
)";

[[noreturn]] void becomeClang(std::vector<std::string> Arguments) {
  std::string Clang = FERRY_CLANG;
  std::vector<char *> Argv = {Clang.data()};
  for (std::string &Argument : Arguments)
    Argv.push_back(Argument.data());
  Argv.push_back(nullptr);
  std::fflush(stdout);
  execv(Clang.c_str(), Argv.data());
  throw UsageError(fmt::format("cannot run {}: {}; install clang 22 there, or rebuild Ferry", Clang,
                               std::strerror(errno)));
}

void printQuoted(const std::vector<std::string> &Arguments) {
  for (const std::string &Argument : Arguments)
    std::cout << std::quoted(Argument) << '\n';
}

void run(Request R) {
  if (R.Help)
    return fmt::print(Usage, FERRY_WRAPPER, FERRY_CLANG);
  if (R.Version) {
    fmt::print("{} {}\n", FERRY_WRAPPER, FERRY_VERSION);
    becomeClang({"--version"});
  }
  if (R.Shows == Showing::CompileConfig || R.Shows == Showing::LinkConfig)
    return printQuoted(configArguments(R.Shows == Showing::LinkConfig));
  R.Compiles |= R.Shows != Showing::Nothing;
  R.Links |= R.Shows == Showing::Link;
  if (const auto NoGpu = chooseTargets(R, R.Compiles, FERRY_WRAPPER);
      NoGpu && (R.Compiles || !R.Links))
    fmt::print(stderr,
               "{}: note: {}, so building for the host device only; name a GPU with "
               "--offload-arch=sm_NN or gfxNNN, or use --jit\n",
               FERRY_WRAPPER, R.Verbose ? *NoGpu : NoGpu->substr(0, NoGpu->find(" (")));
  const std::vector<std::string> Arguments = clangArguments(R, installationDir() / "lib");
  R.Shows == Showing::Nothing ? becomeClang(Arguments) : printQuoted(Arguments);
}

} // namespace

int main(int Argc, char **Argv) {
  try {
    run(parseRequest({Argv + 1, Argv + Argc}));
    return 0;
  } catch (const std::exception &Error) {
    fmt::print(stderr, "{}: error: {}\n", FERRY_WRAPPER, Error.what());
    return 1;
  }
}
