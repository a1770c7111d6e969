#include "utils/compiler/driver/request.h"

#include "support/parse.h"
#include "utils/compiler/driver/gpu_options.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>

using namespace clang::options;

namespace ferry::wrapper {
namespace {

constexpr std::string_view SourceExtensions[] = {".c",   ".i",   ".C",   ".cc",  ".CC",
                                                 ".cp",  ".ii",  ".cpp", ".CPP", ".cxx",
                                                 ".CXX", ".c++", ".C++", ".cppm"};
constexpr std::string_view HeaderExtensions[] = {".h", ".H", ".hh", ".hpp", ".hxx"};
constexpr std::string_view FortranExtensions[] = {".f",   ".for", ".fpp", ".f77", ".f90",
                                                  ".f95", ".f03", ".f08", ".f18"};
constexpr std::string_view PartialLinkOptions[] = {"-r", "--relocatable", "-Ur"};

bool isOneOf(std::string_view Text, const auto &Choices) {
  return std::ranges::find(Choices, Text) != std::ranges::end(Choices);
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

/// Returns whether \p Given is the wrapper's own.
bool takeOption(Request &R, const Option &Given) {
  const std::string &Word = Given.Words.front();
  if (Given.is(OPT_cuda_path_EQ))
    R.CudaPath = Given.Values.front();
  else if (Given.is(OPT_rocm_path_EQ, OPT_rocm_device_lib_path_EQ))
    R.RocmPath = Given.Values.front();
  else if (Given.is(OPT_mwavefrontsize64, OPT_mno_wavefrontsize64, OPT_mcumode, OPT_mno_cumode))
    R.AmdOptions.push_back(Word);
  else if (Given.is(OPT_mcode_object_version_EQ) && Given.Values.front() != "5" &&
           Given.Values.front() != "6")
    throw UsageError(fmt::format("Ferry cannot run code objects of version '{}'; use "
                                 "-mcode-object-version=5 or 6, or drop that option",
                                 Given.Values.front()));
  else if (Word == "--no-embed-ir")
    R.EmbedIr = false;
  else if (Word == "--general-runtime")
    R.KeepsGeneralRuntime = true;
  else if (Word == "--help")
    R.Help = true;
  else if (Word == "--version")
    R.Version = true;
  else if (Word.starts_with("--showme"))
    R.Shows = showingOf(Word);
  else if (Word == "--jit")
    R.Jit = true;
  else
    return takeGpuOption(R, Given);
  return true;
}

/// \p Language is that of the last -x.
Input::Kind kindOf(const std::string &Path, std::string_view Language) {
  if (Language.ends_with("-header"))
    return Input::Header;
  if (Language.starts_with("f95"))
    return Input::Fortran;
  if (Language != "none")
    return Language.starts_with("assembler") ? Input::Other : Input::Source;
  const std::string Extension = std::filesystem::path(Path).extension();
  if (isOneOf(Extension, SourceExtensions))
    return Input::Source;
  if (isOneOf(lowercase(Extension), FortranExtensions))
    return Input::Fortran;
  return isOneOf(Extension, HeaderExtensions) ? Input::Header : Input::Other;
}

void findInputs(Request &R) {
  std::string Language = "none";
  for (const Option &Each : R.Options)
    if (Each.is(OPT_x))
      Language = Each.Values.front();
    else if (Each.is(OPT_INPUT, OPT__DASH_DASH))
      for (const std::string &Path : Each.Values)
        R.Inputs.push_back({Path, kindOf(Path, Language)});
}

void noteOption(Request &R, const Option &Given) {
  const std::string &Word = Given.Words.front();
  R.Verbose |= Given.is(OPT_v, OPT__HASH_HASH_HASH);
  R.Sanitizes |= Given.is(OPT_fsanitize_EQ);
  R.OnlyPreprocesses |= Given.is(OPT_E, OPT_M, OPT_MM);
  R.LinksPartly |=
      Given.is(OPT_r) || (Given.is(OPT_Wl_COMMA, OPT_Xlinker) &&
                          std::ranges::any_of(Given.Values, [](const std::string &Value) {
                            return isOneOf(Value, PartialLinkOptions);
                          }));
  if (Given.is(OPT_g_Group))
    R.Debug = !Given.is(OPT_g0, OPT_ggdb0);
  if (Given.is(OPT_O_Group) && Word.starts_with("-O"))
    R.Optimization = Word.substr(2);
}

} // namespace

std::vector<std::string> Request::words() const {
  std::vector<std::string> All;
  for (const Option &Each : Options)
    All.insert(All.end(), Each.Words.begin(), Each.Words.end());
  return All;
}

bool Request::hasInput(Input::Kind Wanted) const {
  return std::ranges::count(Inputs, Wanted, &Input::Is) != 0;
}

Request parseRequest(std::span<char *const> Arguments) {
  Request R;
  for (Option &Each : parseOptions(expandResponseFiles(Arguments)))
    if (!takeOption(R, Each)) {
      noteOption(R, Each);
      R.Options.push_back(std::move(Each));
    }
  findInputs(R);
  const bool OnlyHeaders =
      R.hasInput(Input::Header) &&
      std::ranges::count(R.Inputs, Input::Header, &Input::Is) == std::ssize(R.Inputs);
  R.Precompiles = OnlyHeaders && !R.OnlyPreprocesses && !R.has(OPT_fsyntax_only);
  R.Links = (!R.Inputs.empty() || R.has(OPT_l, OPT_Wl_COMMA)) && !OnlyHeaders &&
            !R.OnlyPreprocesses &&
            !R.has(OPT_c, OPT_S, OPT_fsyntax_only, OPT__analyze, OPT__precompile, OPT_emit_ast);
  R.LinksPartly &= R.Links;
  return R;
}

} // namespace ferry::wrapper
