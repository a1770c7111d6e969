// ferry-flang: flang, set up to build OpenMP offload programs on Ferry.
#include "utils/compiler/driver/choice.h"
#include "utils/compiler/driver/flang_plan.h"
#include "utils/compiler/driver/installation.h"
#include "utils/compiler/driver/running.h"
#include "utils/compiler/driver/vendor_files.h"

#include <fmt/format.h>
#include <llvm/Config/llvm-config.h>

using namespace ferry::wrapper;

namespace {

constexpr std::string_view Usage =
    R"(usage: ferry-flang [--offload-arch=LIST] [OPTION...] FLANG-ARGUMENT...

Compiles and links Fortran programs with OpenMP offload on Ferry.

  --offload-arch=LIST  the devices to build for, separated by commas: host, sm_NN, gfxNNN, or
                       native (default: native, or host without a GPU; a link also keeps what its
                       inputs were built for)
  --jit, --cuda-path=DIR, --rocm-path=DIR, --no-embed-ir, --general-runtime
                       as for ferry-cc
  --help, --version

Every other argument goes to {}, or to $FERRY_FLANG.

example: ferry-flang -O2 --offload-arch=sm_90,gfx90a heat.f90 -o heat
)";

std::string requireFlang() {
  const char *Chosen = std::getenv("FERRY_FLANG");
  std::string Flang = Chosen && *Chosen ? Chosen : FERRY_FLANG;
  if (!isPresent(Flang))
    throw UsageError(fmt::format("'{0}' is missing; install flang {1} (Debian's package is "
                                 "flang-{1}), or set FERRY_FLANG to its path",
                                 Flang, LLVM_VERSION_MAJOR));
  return Flang;
}

void run(Request R) {
  if (R.Help)
    return fmt::print(Usage, FERRY_FLANG);
  if (R.Version) {
    fmt::print("ferry-flang {}\n", FERRY_VERSION);
    return runJob({requireFlang(), "--version"});
  }
  if (const auto NoGpu = chooseTargets(R, compiles(R) && !R.OnlyPreprocesses, "ferry-flang");
      NoGpu && compiles(R) && !R.OnlyPreprocesses)
    noteNoGpu(R, *NoGpu, "ferry-flang");
  const std::filesystem::path LibraryDir = installationDir() / "lib";
  Job Driver = hasInputs(R) ? flangArguments(R, LibraryDir) : R.words();
  Driver.insert(Driver.begin(), requireFlang());
  if (!hasInputs(R))
    return runJob(Driver);

  const bool OnlyPrints = R.has(clang::options::OPT__HASH_HASH_HASH);
  prepareProcess(R);
  JobRunner Runner;
  std::vector<Job> Jobs = Runner.jobsOf(Driver, R.Verbose);
  adaptJobs(Jobs, R, LibraryDir);
  for (const Job &Next : Jobs) {
    if (R.Verbose)
      printJob(Next);
    if (!OnlyPrints)
      Runner.run(Next);
  }
}

} // namespace

int main(int Argc, char **Argv) {
  try {
    run(parseRequest({Argv + 1, Argv + Argc}));
    return 0;
  } catch (const JobFailed &Failure) {
    return Failure.Status;
  } catch (const std::exception &Error) {
    fmt::print(stderr, "ferry-flang: error: {}\n", Error.what());
    return 1;
  }
}
