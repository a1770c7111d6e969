#include "utils/cli/tool_settings.h"

#include "runtime/record/folder.h"
#include "support/errors.h"
#include "support/parse.h"
#include "support/settings.h"
#include "support/world_rank.h"
#include "utils/simulator/common/check_choices.h"
#include "utils/simulator/common/sarif.h"

#include <algorithm>

namespace ferry::cli {
namespace {

namespace fs = std::filesystem;

void set(const char *Name, const std::optional<std::string> &Value) {
  if (Value)
    setenv(Name, Value->c_str(), 1);
}

/// Made absolute, since the program may change its folder.
Expected<std::string> setPath(const char *Name, const char *Option, const std::string &Typed) {
  if (trim(Typed).empty())
    return failure("{} needs the name of a {}", Option,
                   Option == std::string_view("--record") ? "folder" : "file");
  std::error_code Unreadable;
  std::string Path = fs::absolute(Typed, Unreadable);
  set(Name, Path);
  return Path;
}

/// Ferry's folder has no ':', since it is on the library path.
void addTool(const fs::path &Library) {
  const char *Before = std::getenv("FERRY_TOOLS");
  std::string List = Before ? Before : "";
  if (!std::ranges::count(split(List, ':'), Library.native()))
    List += (List.empty() ? "" : ":") + Library.native();
  set("FERRY_TOOLS", List);
}

Error setUpChecker(const RunOptions &Options, const fs::path &Libraries) {
  if (!Options.Checks) {
    for (const auto &[IsGiven, Name] : {std::pair(Options.IsStrict, "--strict"),
                                        {Options.Halts, "--halt-on-error"},
                                        {Options.OnlyChecks.has_value(), "--checks"},
                                        {Options.CheckedKernels.has_value(), "--kernels"},
                                        {Options.Suppressions.has_value(), "--suppressions"},
                                        {Options.SarifFile.has_value(), "--sarif"}})
      if (IsGiven)
        return failure("{} is an option of the checker; add --check", Name);
    return {};
  }
  if (!Options.Simulate)
    return failure("--check works on simulated GPUs; add --simulate LIST");
  set("FERRY_CHECK", Options.IsStrict ? "strict" : "on");
  set("FERRY_REUSE_MEMORY", "off");
  addTool(Libraries / "ferry" / "simulator" / "checker.so");
  if (Options.Halts)
    set("FERRY_CHECK_HALT", "on");
  set("FERRY_CHECK_ONLY", Options.OnlyChecks);
  set("FERRY_CHECK_KERNELS", Options.CheckedKernels);
  if (Options.Suppressions)
    FERRY_TRY(
        setPath("FERRY_CHECK_SUPPRESSIONS", "--suppressions", *Options.Suppressions).takeError());
  FERRY_TRY(sim::CheckChoices::fromEnvironment().takeError());
  if (!Options.SarifFile)
    return {};
  // A rank that starts late would wipe out another's findings.
  fs::path File = *Options.SarifFile;
  if (const std::optional<uint64_t> Rank = worldRank(); Rank && File.has_filename())
    File.replace_extension(format("rank{}{}", *Rank, File.extension().native()));
  Expected<std::string> Path = setPath("FERRY_CHECK_SARIF", "--sarif", File);
  return Path ? sim::startSarif(*Path) : Path.takeError();
}

Error setUpRecorder(const RunOptions &Options) {
  if (!Options.RecordFolder)
    return Options.RecordedKernel || Options.RecordedLaunch
               ? failure("--kernel and --launch choose what to record; add --record DIR")
               : Error();
  if (Options.RecordedLaunch)
    if (Error Bad = RecordSettings::parseLaunches(*Options.RecordedLaunch).takeError())
      return std::move(Bad).context(format("--launch '{}'", *Options.RecordedLaunch));
  set("FERRY_RECORD_KERNEL", Options.RecordedKernel);
  set("FERRY_RECORD_LAUNCH", Options.RecordedLaunch);
  Expected<std::string> Folder = setPath("FERRY_RECORD", "--record", *Options.RecordFolder);
  return Folder ? record::prepareFolder(*Folder) : Folder.takeError();
}

Error setUpTrace(const std::string &Typed) {
  Expected<std::string> Path = setPath("FERRY_TRACE", "--trace", Typed);
  if (!Path)
    return Path.takeError();
  const fs::path File = *Path;
  std::error_code Unreadable;
  if (access((fs::exists(File, Unreadable) ? File : File.parent_path()).c_str(), W_OK) != 0 ||
      fs::is_directory(File, Unreadable))
    return failure("--trace: cannot write {}; name a file in a folder that you can write", *Path);
  return {};
}

} // namespace

Error setUpTools(const RunOptions &Options, const fs::path &Libraries) {
  FERRY_TRY(setUpChecker(Options, Libraries));
  FERRY_TRY(setUpRecorder(Options));
  if (Options.TraceFile)
    FERRY_TRY(setUpTrace(*Options.TraceFile));
  if (Options.Profiles)
    set("FERRY_PROFILE", "on");
  if (Options.Profiles && Options.Simulate)
    set("FERRY_SIM_COUNT", "on");
  return {};
}

} // namespace ferry::cli
