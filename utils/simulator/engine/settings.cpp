#include "utils/simulator/engine/settings.h"

#include "utils/simulator/common/tool.h"
#include "utils/simulator/engine/report.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <cstdlib>
#include <initializer_list>

using llvm::StringRef;

namespace ferry::sim {
namespace {

StringRef variable(const char *Name) { return StringRef(std::getenv(Name)).trim(); }

struct Unit {
  StringRef Suffix;
  double Scale;
};

/// A positive number followed by one of \p Units.
std::optional<uint64_t> parseQuantity(StringRef Text, std::initializer_list<Unit> Units) {
  StringRef Digits = Text.take_front(Text.find_first_not_of("0123456789."));
  StringRef Suffix = Text.drop_front(Digits.size()).trim();
  double Number = 0;
  if (Digits.empty() || Digits.getAsDouble(Number))
    return std::nullopt;
  for (const Unit &U : Units) {
    double Value = Number * U.Scale;
    if (Suffix.equals_insensitive(U.Suffix) && Value >= 1 && Value <= 0x1p42)
      return static_cast<uint64_t>(Value);
  }
  return std::nullopt;
}

uint64_t parseMemory(StringRef Text) {
  StringRef Short = Text;
  if (!Short.consume_back_insensitive("ib"))
    Short.consume_back_insensitive("b");
  if (auto Bytes = parseQuantity(Short, {{"", 1}, {"k", 0x1p10}, {"m", 0x1p20}, {"g", 0x1p30}}))
    return *Bytes;
  rejectSetting("FERRY_SIM_MEMORY", Text, "give a size such as 64K, 512MiB or 2G");
}

std::chrono::milliseconds parseWatchdog(StringRef Text) {
  if (auto Time = parseQuantity(Text, {{"", 1e3}, {"s", 1e3}, {"ms", 1}}))
    return std::chrono::milliseconds(*Time);
  rejectSetting("FERRY_SIM_WATCHDOG", Text, "give a time such as 30s or 500ms");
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
  if (StringRef Text = variable("FERRY_SEED"); !Text.empty() && Text.getAsInteger(10, S.Seed))
    rejectSetting("FERRY_SEED", Text, "give a whole number from 0 to 2^64-1");
  if (StringRef Text = variable("FERRY_SIM_MEMORY"); !Text.empty())
    S.MemoryBytes = parseMemory(Text);
  if (StringRef Text = variable("FERRY_SIM_WATCHDOG"); !Text.empty())
    S.Watchdog = parseWatchdog(Text);
  StringRef Mode = variable("FERRY_SIM_MODE");
  S.Eager = Mode.equals_insensitive("eager");
  if (!S.Eager && !Mode.empty() && !Mode.equals_insensitive("lazy"))
    rejectSetting("FERRY_SIM_MODE", Mode, "choose lazy or eager");
  StringRef Check = variable("FERRY_CHECK");
  std::optional<CheckLevel> Level = parseCheckLevel(Check);
  if (!Level)
    rejectSetting("FERRY_CHECK", Check, "choose off, on or strict");
  S.Checks = Level != CheckLevel::Off;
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
  llvm::SmallVector<StringRef> Pieces;
  StringRef(Text).split(Pieces, Separator);
  std::vector<std::string> Items;
  for (StringRef Piece : Pieces)
    if (!Piece.trim().empty())
      Items.push_back(Piece.trim().str());
  return Items;
}

std::optional<uint64_t> parseNumber(std::string_view Text) {
  uint64_t Value = 0;
  if (StringRef(Text).getAsInteger(10, Value))
    return std::nullopt;
  return Value;
}

} // namespace ferry::sim
