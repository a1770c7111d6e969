#include "utils/compiler/driver/preprocessing.h"

#include "utils/compiler/driver/command.h"
#include "utils/compiler/driver/running.h"

#include <cstring>
#include <fmt/format.h>
#include <fstream>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/xxhash.h>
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

/// Calls \p Visit with each line, and with the quoted name in it if it is a line marker.
void forEachLine(llvm::StringRef Text, auto Visit) {
  for (const llvm::StringRef Line : llvm::split(Text, '\n')) {
    const bool IsMarker = Line.starts_with("# ") && Line.count('"') >= 2;
    Visit(Line, IsMarker ? Line.slice(Line.find('"'), Line.rfind('"') + 1) : "");
  }
}

std::string markersFor(llvm::StringRef GpuText, llvm::StringRef HostText) {
  llvm::StringSet<> Named;
  forEachLine(HostText, [&](llvm::StringRef, llvm::StringRef File) { Named.insert(File); });
  std::string Markers, Code;
  forEachLine(GpuText, [&](llvm::StringRef Line, llvm::StringRef File) {
    if (File.empty())
      Code.append(Line).push_back('\n');
    else if (Named.insert(File).second)
      Markers += fmt::format("# 1 {}\n", File.str());
  });
  return Markers + fmt::format("# 1 \"<GPU code {:016x}>\"\n", llvm::xxh3_64bits(Code));
}

} // namespace

bool preprocessesForGpus(const Request &R) {
  return R.OnlyPreprocesses && R.hasInput(Input::Source) &&
         !(R.Offload.Nvidia.empty() && R.Offload.Amd.empty()) &&
         !R.has(OPT__HASH_HASH_HASH, OPT_offload_device_only, OPT_offload_host_only) &&
         (listsDependencies(R) || !R.has(OPT_P, OPT_dM));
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
    More = markersFor(More, std::filesystem::is_regular_file(Destination) && Destination != "-"
                                ? readText(Destination)
                                : Host.Output);
  if (Destination == "-")
    fmt::print("{}", More);
  else if (!(std::ofstream(Destination, std::ios::app) << More << std::flush))
    throw UsageError(fmt::format("cannot write to '{}': {}", Destination, std::strerror(errno)));
  return 0;
}

} // namespace ferry::wrapper
