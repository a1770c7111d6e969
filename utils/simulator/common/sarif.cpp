#include "utils/simulator/common/sarif.h"

#include "support/errors.h"
#include "support/files.h"

#include <fcntl.h>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <sys/file.h>
#include <unistd.h>

namespace fs = std::filesystem;
using nlohmann::json;

namespace ferry::sim {
namespace {

std::string uriOf(const fs::path &Path) {
  std::string Uri = Path.is_absolute() ? "file://" : "";
  for (const unsigned char Letter : Path.native())
    Uri += std::isalnum(Letter) || std::strchr("/-._~", Letter) ? std::string(1, char(Letter))
                                                                : format("%{:02X}", Letter);
  return Uri;
}

json emptyLog() {
  json Rules;
  for (const std::string_view Name : CheckNames)
    Rules.push_back({{"id", Name}});
  std::error_code Gone;
  json Run = {
      {"tool", {{"driver", {{"name", "Ferry"}, {"version", FERRY_VERSION}, {"rules", Rules}}}}},
      {"results", json::array()}};
  Run["originalUriBaseIds"]["SRCROOT"]["uri"] = uriOf(fs::current_path(Gone) / "");
  return {{"version", "2.1.0"}, {"runs", json::array({Run})}};
}

json locationOf(const Frame &At, const std::string &RootUri) {
  json Location = json::object();
  if (!At.Function.empty())
    Location["logicalLocations"] = json::array({{{"fullyQualifiedName", At.Function}}});
  if (!At.Line)
    return Location;
  const std::string Uri = uriOf((fs::path(At.Folder) / At.File).lexically_normal());
  json &Physical = Location["physicalLocation"];
  Physical["artifactLocation"] =
      Uri.starts_with(RootUri) ? json{{"uri", Uri.substr(RootUri.size())}, {"uriBaseId", "SRCROOT"}}
                               : json{{"uri", Uri}};
  Physical["region"]["startLine"] = At.Line;
  return Location;
}

json resultOf(const Finding &Found, const std::string &RootUri) {
  json Result = {{"ruleId", CheckNames[size_t(Found.Kind)]},
                 {"level", Found.Grade == Finding::Warning ? "warning" : "error"},
                 {"message", {{"text", Found.Text}}},
                 {"stacks", json::array()}};
  for (const CallStack &Stack : Found.Stacks) {
    json Frames = json::array();
    for (const Frame &Each : Stack.Frames)
      Frames.push_back({{"location", locationOf(Each, RootUri)}});
    Result["stacks"].push_back(
        {{"message", {{"text", Stack.Title.empty() ? "here" : Stack.Title}}}, {"frames", Frames}});
  }
  if (Found.Stacks.empty() || Found.Stacks.front().Frames.empty())
    return Result;
  // A library's header is in no change, so the innermost line of the project's own is marked.
  const json &Frames = Result["stacks"][0]["frames"];
  const auto Own = std::ranges::find_if(Frames, [](const json &Each) {
    return Each.contains("/location/physicalLocation/artifactLocation/uriBaseId"_json_pointer);
  });
  Result["locations"] = json::array({(Own == Frames.end() ? Frames.front() : *Own).at("location")});
  return Result;
}

/// \p Edit is given the log while no other process has it.
template <typename Editor> Error editLog(const std::string &Path, Editor Edit) {
  const auto Write = [&]() -> Error {
    Descriptor File(open(Path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!File || flock(File.get(), LOCK_EX) != 0)
      return systemFailure();
    json Log = json::parse(readText(Path), nullptr, /*allow_exceptions=*/false);
    if (!Log.contains("/runs/0/originalUriBaseIds/SRCROOT/uri"_json_pointer))
      Log = emptyLog();
    Edit(Log);
    if (ftruncate(File.get(), 0) != 0)
      return systemFailure();
    FERRY_TRY(
        File.writeAll(bytesOf(Log.dump(1, ' ', false, json::error_handler_t::replace) + "\n")));
    return File.close();
  };
  Error Failure = Write();
  return Failure ? std::move(Failure).context(format("cannot write SARIF to '{}'", Path)) : Error();
}

} // namespace

Error startSarif(const std::string &Path) {
  return editLog(Path, [](json &Log) { Log = emptyLog(); });
}

Error addToSarif(const std::string &Path, const Finding &Found) {
  return editLog(Path, [&](json &Log) {
    json &Run = Log["runs"][0];
    const json Result = resultOf(Found, Run["originalUriBaseIds"]["SRCROOT"]["uri"]);
    const auto IsSame = [&](const json &Known) {
      return std::ranges::all_of(
          std::array{"ruleId", "level", Found.Stacks.empty() ? "message" : "stacks"},
          [&](const char *Field) { return Known.value(Field, json()) == Result.at(Field); });
    };
    if (std::ranges::none_of(Run["results"], IsSame))
      Run["results"].push_back(Result);
  });
}

} // namespace ferry::sim
