#include "utils/simulator/engine/settings.h"

#include "support/errors.h"
#include "support/parse.h"
#include "utils/simulator/engine/report.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <cstdlib>

using llvm::StringRef;

namespace ferry::sim {
namespace {

StringRef variable(const char *Name) { return StringRef(std::getenv(Name)).trim(); }

/// Leaves \p Value as it is if the variable is unset.
template <typename T>
void read(const char *Name, T &Value, Expected<T> (*Parse)(std::string_view)) {
  const StringRef Text = variable(Name);
  if (Text.empty())
    return;
  Expected<T> Parsed = Parse(Text);
  if (!Parsed)
    rejectSetting(Name, Text, Parsed.error().message());
  Value = *Parsed;
}

Expected<uint64_t> parseSeed(std::string_view Text) { return parseCount(Text, 0, UINT64_MAX); }

Expected<uint64_t> parseMemory(std::string_view Text) {
  constexpr uint64_t Largest = uint64_t{4} << 40;
  Expected<uint64_t> Bytes = parseSize(Text);
  if (Bytes && (!*Bytes || *Bytes > Largest))
    return failure("expected a size above zero and up to 4T, such as 512MiB");
  return Bytes;
}

InjectedFailure parseFailure(StringRef Text) {
  std::vector<std::string> Fields = splitList(Text, ':');
  if (Fields.size() == 2 || Fields.size() == 3)
    if (uint64_t Call = parseNumber(Fields[1]).value_or(0))
      return {Fields[0], Call, Fields.size() == 3 ? StringRef(Fields[2]).upper() : ""};
  rejectSetting("FERRY_SIM_FAIL", Text,
                "write FUNCTION:N or FUNCTION:N:ERROR, where the first call has N = 1");
}

Settings readSettings() {
  Settings S;
  S.Architectures = splitList(variable("FERRY_SIMULATE").lower());
  S.Profiles = splitList(variable("FERRY_SIM_PROFILE").lower());
  S.WaivedRules = splitList(variable("FERRY_SIM_WAIVE").upper());
  S.RecordPath = variable("FERRY_SIM_RECORD");
  for (const std::string &Item : splitList(variable("FERRY_SIM_FAIL")))
    S.Failures.push_back(parseFailure(Item));
  read("FERRY_SEED", S.Seed, parseSeed);
  read("FERRY_SIM_MEMORY", S.MemoryBytes, parseMemory);
  read("FERRY_SIM_WATCHDOG", S.Watchdog, parseTime);
  read("FERRY_SIM_COUNT", S.Counts, parseSwitch);
  StringRef Mode = variable("FERRY_SIM_MODE");
  S.Eager = Mode.equals_insensitive("eager");
  if (!S.Eager && !Mode.empty() && !Mode.equals_insensitive("lazy"))
    rejectSetting("FERRY_SIM_MODE", Mode, "choose lazy or eager");
  S.Checks = isChecking();
  S.IsDebugged = isTraced();
  read("FERRY_SIM_DEBUG", S.IsDebugged, parseSwitch);
  return S;
}

} // namespace

const Settings &settings() {
  static const Settings Values = readSettings();
  return Values;
}

void rejectSetting(std::string_view Name, std::string_view Value, std::string_view Remedy) {
  printLine(fmt::format("error: {}: cannot use '{}': {}", Name, Value, Remedy));
  endProcess();
}

std::vector<std::string> splitList(std::string_view Text, char Separator) {
  std::vector<std::string> Items;
  for (const std::string_view Piece : split(Text, Separator))
    if (!trim(Piece).empty())
      Items.emplace_back(trim(Piece));
  return Items;
}

std::optional<uint64_t> parseNumber(std::string_view Text) {
  uint64_t Value = 0;
  if (StringRef(Text).getAsInteger(10, Value))
    return std::nullopt;
  return Value;
}

} // namespace ferry::sim
