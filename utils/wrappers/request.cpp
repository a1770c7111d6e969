#include "utils/wrappers/request.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <algorithm>
#include <filesystem>
#include <fmt/format.h>

namespace ferry::wrapper {
namespace {

constexpr std::string_view NvidiaArchitectures[] = {
    "sm_70",  "sm_72",   "sm_75",  "sm_80",   "sm_86",  "sm_87",   "sm_88",  "sm_89",
    "sm_90",  "sm_90a",  "sm_100", "sm_100a", "sm_101", "sm_101a", "sm_103", "sm_103a",
    "sm_110", "sm_110a", "sm_120", "sm_120a", "sm_121", "sm_121a"};

constexpr std::string_view SourceExtensions[] = {".c",  ".i",   ".C",   ".cc", ".cp",
                                                 ".ii", ".cpp", ".cxx", ".c++"};

constexpr std::string_view StopsAfterPreprocessing[] = {"-E", "-M", "-MM"};
constexpr std::string_view StopsBeforeLinking[] = {"-c", "-S", "-fsyntax-only", "--analyze"};

/// Options of clang whose value is the next argument, besides the -X family.
constexpr std::string_view TakesValue[] = {
    "-o",       "-x",      "-D",         "-U",        "-I",     "-L",       "-l",
    "-MF",      "-MT",     "-MQ",        "-MJ",       "-mllvm", "-include", "-imacros",
    "-isystem", "-iquote", "-idirafter", "-isysroot", "-z",     "-u",       "-T"};

bool isOneOf(std::string_view Text, const auto &Choices) {
  return std::ranges::find(Choices, Text) != std::ranges::end(Choices);
}

/// If \p Argument is `Option=VALUE`, returns VALUE.
std::optional<std::string> valueOf(std::string_view Option, std::string_view Argument) {
  if (!Argument.starts_with(Option) || !Argument.substr(Option.size()).starts_with('='))
    return std::nullopt;
  return std::string(Argument.substr(Option.size() + 1));
}

void addTarget(Targets &Offload, const std::string &Name) {
  if (Name == "host") {
    Offload.Host = true;
  } else if (isOneOf(Name, NvidiaArchitectures)) {
    if (!isOneOf(Name, Offload.Nvidia))
      Offload.Nvidia.push_back(Name);
  } else if (Name == "native") {
    throw UsageError("this release cannot detect the GPU for --offload-arch=native; run "
                     "'ferry info' and name the architecture that it shows, as in "
                     "--offload-arch=sm_90");
  } else if (Name.starts_with("gfx")) {
    throw UsageError(fmt::format("'{}' is an AMD GPU, which this release cannot build for; use "
                                 "--offload-arch=host to run the regions on the CPU",
                                 Name));
  } else {
    throw UsageError(
        fmt::format("unknown architecture '{}' in --offload-arch; choose from host, {}", Name,
                    fmt::join(NvidiaArchitectures, ", ")));
  }
}

void addTargets(Targets &Offload, const std::string &List) {
  const std::vector<std::string> Names =
      absl::StrSplit(absl::AsciiStrToLower(List), absl::ByAnyChar(", \t"), absl::SkipEmpty());
  if (Names.empty())
    throw UsageError("--offload-arch names no architecture; write, for example, "
                     "--offload-arch=sm_90,host");
  for (const std::string &Name : Names)
    addTarget(Offload, Name);
}

/// Returns whether \p Argument is the wrapper's own.
bool takeOption(Request &R, std::string_view Argument) {
  if (const auto List = valueOf("--offload-arch", Argument))
    addTargets(R.Offload, *List);
  else if (Argument == "--offload-arch")
    addTargets(R.Offload, "");
  else if (auto Path = valueOf("--cuda-path", Argument))
    R.CudaPath = std::move(Path);
  else if (Argument == "--no-embed-ir")
    R.EmbedIr = false;
  else if (Argument == "--help")
    R.Help = true;
  else if (Argument == "--version")
    R.Version = true;
  else if (Argument == "--jit")
    throw UsageError("this release has no JIT compiler; drop --jit and name every architecture "
                     "that the program must run on, as in --offload-arch=sm_80,sm_90");
  else if (valueOf("-fopenmp-targets", Argument))
    throw UsageError("the wrapper sets -fopenmp-targets itself; replace that option with "
                     "--offload-arch=LIST, as in --offload-arch=sm_90,host");
  else
    return false;
  return true;
}

} // namespace

std::span<const std::string_view> nvidiaArchitectures() { return NvidiaArchitectures; }

Request parseRequest(std::span<char *const> Arguments) {
  Request R;
  bool HasInputs = false, StopsEarly = false, HasLanguage = false;
  for (auto Next = Arguments.begin(); Next != Arguments.end();) {
    const std::string_view Argument = *Next++;
    if (takeOption(R, Argument))
      continue;
    R.ClangArguments.emplace_back(Argument);
    HasLanguage |= Argument.starts_with("-x");
    StopsEarly |= isOneOf(Argument, StopsBeforeLinking);
    R.OnlyPreprocesses |= isOneOf(Argument, StopsAfterPreprocessing);
    if (Argument.starts_with("-g") && !Argument.starts_with("-gno-"))
      R.Debug = Argument != "-g0";
    if (Argument.starts_with("-O"))
      R.Optimization = Argument.substr(2);
    HasInputs |= Argument.starts_with("-l") || Argument.starts_with("-Wl,");

    if (isOneOf(Argument, TakesValue) || Argument.starts_with("-X")) {
      if (Next != Arguments.end())
        R.ClangArguments.emplace_back(*Next++);
    } else if (Argument == "-" || !Argument.starts_with('-')) {
      HasInputs = true;
      R.Compiles |= HasLanguage ||
                    isOneOf(std::filesystem::path(Argument).extension().native(), SourceExtensions);
    }
  }
  R.Links = HasInputs && !StopsEarly && !R.OnlyPreprocesses;
  return R;
}

} // namespace ferry::wrapper
