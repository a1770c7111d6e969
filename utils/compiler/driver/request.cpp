#include "utils/compiler/driver/request.h"

#include "support/parse.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>

namespace ferry::wrapper {
namespace {

constexpr std::string_view SourceExtensions[] = {".c",  ".i",   ".C",   ".cc", ".cp",
                                                 ".ii", ".cpp", ".cxx", ".c++"};

constexpr std::string_view StopsAfterPreprocessing[] = {"-E", "-M", "-MM"};
constexpr std::string_view StopsBeforeLinking[] = {"-c", "-S", "-fsyntax-only", "--analyze"};

/// Options of clang whose value is the next argument, besides the -X family.
constexpr std::string_view TakesValue[] = {
    "-o",       "-x",      "-D",         "-U",        "-I",     "-L",       "-l",
    "-MF",      "-MT",     "-MQ",        "-MJ",       "-mllvm", "-include", "-imacros",
    "-isystem", "-iquote", "-idirafter", "-isysroot", "-z",     "-u",       "-T"};

constexpr std::string_view AmdOnlyOptions[] = {"-mwavefrontsize64", "-mno-wavefrontsize64",
                                               "-mcumode", "-mno-cumode"};

bool isOneOf(std::string_view Text, const auto &Choices) {
  return std::ranges::find(Choices, Text) != std::ranges::end(Choices);
}

/// If \p Argument is `Option=VALUE`, returns VALUE.
std::optional<std::string> valueOf(std::string_view Option, std::string_view Argument) {
  if (!Argument.starts_with(Option) || !Argument.substr(Option.size()).starts_with('='))
    return std::nullopt;
  return std::string(Argument.substr(Option.size() + 1));
}

void addTargets(Request &R, const std::string &List) {
  std::string Spaced = lowercase(List);
  std::ranges::replace(Spaced, ',', ' ');
  std::vector<std::string> Names;
  for (const std::string_view Part : split(Spaced, ' '))
    if (!trim(Part).empty())
      Names.emplace_back(trim(Part));
  if (Names.empty())
    throw UsageError("--offload-arch names no architecture; write, for example, "
                     "--offload-arch=sm_90,host");
  for (const std::string &Name : Names)
    if (Name == "native")
      R.Native = true;
    else
      R.Offload.add(Name);
}

Showing showingOf(std::string_view Argument) {
  if (Argument == "--showme:compile")
    return Showing::Compile;
  if (Argument == "--showme:link")
    return Showing::Link;
  if (Argument == "--showme:compile-config")
    return Showing::CompileConfig;
  if (Argument == "--showme:link-config")
    return Showing::LinkConfig;
  throw UsageError(
      fmt::format("there is no option '{}'; use --showme:compile or --showme:link", Argument));
}

/// Returns whether \p Argument is the wrapper's own.
bool takeOption(Request &R, std::string_view Argument) {
  if (const auto List = valueOf("--offload-arch", Argument))
    addTargets(R, *List);
  else if (Argument == "--offload-arch")
    addTargets(R, "");
  else if (auto Path = valueOf("--cuda-path", Argument))
    R.CudaPath = std::move(Path);
  else if (auto Root = valueOf("--rocm-path", Argument))
    R.RocmPath = std::move(Root);
  else if (auto Folder = valueOf("--rocm-device-lib-path", Argument))
    R.RocmPath = std::move(Folder);
  else if (isOneOf(Argument, AmdOnlyOptions))
    R.AmdOptions.emplace_back(Argument);
  else if (const auto Version = valueOf("-mcode-object-version", Argument);
           Version && Version != "5" && Version != "6")
    throw UsageError(fmt::format("Ferry cannot run code objects of version '{}'; use "
                                 "-mcode-object-version=5 or 6, or drop that option",
                                 *Version));
  else if (Argument == "--no-embed-ir")
    R.EmbedIr = false;
  else if (Argument == "--general-runtime")
    R.KeepsGeneralRuntime = true;
  else if (Argument == "--help")
    R.Help = true;
  else if (Argument == "--version")
    R.Version = true;
  else if (Argument.starts_with("--showme"))
    R.Shows = showingOf(Argument);
  else if (Argument == "--jit")
    R.Jit = true;
  else if (valueOf("-fopenmp-targets", Argument))
    throw UsageError("the wrapper sets -fopenmp-targets itself; replace that option with "
                     "--offload-arch=LIST, as in --offload-arch=sm_90,host");
  else
    return false;
  return true;
}

} // namespace

Request parseRequest(std::span<char *const> Arguments) {
  Request R;
  bool HasInputs = false, StopsEarly = false, HasLanguage = false;
  for (auto Next = Arguments.begin(); Next != Arguments.end();) {
    const std::string_view Argument = *Next++;
    if (takeOption(R, Argument))
      continue;
    R.ClangArguments.emplace_back(Argument);
    R.Verbose |= Argument == "-v" || Argument == "-###";
    R.HasResponseFile |= Argument.starts_with('@');
    R.Sanitizes |= Argument.starts_with("-fsanitize=");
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
