#include "utils/compiler/driver/preprocessing.h"

#include "utils/compiler/driver/command.h"
#include "utils/compiler/driver/running.h"
#include "utils/compiler/passes/common/device_text.h"

#include <cstring>
#include <fmt/format.h>
#include <fstream>
#include <sys/wait.h>
#include <unistd.h>

using namespace clang::options;

namespace ferry::wrapper {
namespace {

bool listsDependencies(const Request &R) { return R.has(OPT_M, OPT_MM); }

/// "-" is the standard output.
std::string destinationOf(const Request &R) {
  std::string Output = "-", Rules;
  for (const Option &Each : R.Options)
    if (Each.is(OPT_o, OPT_MF))
      (Each.is(OPT_o) ? Output : Rules) = Each.Values.front();
  return listsDependencies(R) && !Rules.empty() ? Rules : Output;
}

struct Outcome {
  int Status;
  std::string Output;
};

Outcome run(const CommandLine &Command, bool IsQuiet) {
  lseek(STDIN_FILENO, 0, SEEK_SET);
  const Descriptor Output(fileInMemory({})), Errors(IsQuiet ? fileInMemory({}) : -1);
  Expected<int> Ended = runChild(Command, {.Files = {-1, Output.get(), Errors.get()}});
  if (!Ended)
    throw UsageError(fmt::format("cannot run {}: {}", Command.front(), Ended.error().message()));
  return {WIFEXITED(*Ended) ? WEXITSTATUS(*Ended) : 1, readText(pathOf(Output.get()))};
}

/// What \p R does, for one GPU and to the standard output.
Request forGpu(Request R, const std::string &Arch) {
  R.Offload = {};
  R.Offload.add(Arch);
  const bool WritesText = !listsDependencies(R);
  std::erase_if(R.Options, [&](const Option &Each) {
    return Each.is(OPT_o, OPT_MF, OPT_MJ, OPT_MD, OPT_MMD, OPT__serialize_diags) ||
           (WritesText && Each.is(OPT_M_Group));
  });
  R.Options.insert(R.Options.begin(), parseOptions({"--offload-device-only"}).front());
  return R;
}

} // namespace

bool preprocessesForGpus(const Request &R) {
  return R.OnlyPreprocesses && R.hasInput(Input::Source) &&
         !(R.Offload.Nvidia.empty() && R.Offload.Amd.empty()) &&
         !R.has(OPT__HASH_HASH_HASH, OPT_offload_device_only, OPT_offload_host_only) &&
         (listsDependencies(R) || !R.has(OPT_dM));
}

int preprocess(const Request &R, const std::string &Clang,
               const std::filesystem::path &LibraryDir) {
  const Outcome Host = run(commandOf(Clang, clangArguments(R, LibraryDir)), /*IsQuiet=*/false);
  fmt::print("{}", Host.Output);
  if (Host.Status != 0)
    return Host.Status;

  // What fails for a GPU is reported when the file is compiled.
  std::string More;
  for (const std::string_view Triple : {NvidiaTriple, AmdTriple})
    for (const std::string &Arch : R.Offload.of(Triple))
      More += run(commandOf(Clang, clangArguments(forGpu(R, Arch), LibraryDir)), /*IsQuiet=*/true)
                  .Output;
  const std::string Destination = destinationOf(R);
  if (!listsDependencies(R))
    More = R.has(OPT_P) ? DeviceText(More).pragma() : DeviceText(More).Markers;
  if (Destination == "-")
    fmt::print("{}", More);
  else if (!(std::ofstream(Destination, std::ios::app) << More << std::flush))
    throw UsageError(fmt::format("cannot write to '{}': {}", Destination, std::strerror(errno)));
  return 0;
}

} // namespace ferry::wrapper
