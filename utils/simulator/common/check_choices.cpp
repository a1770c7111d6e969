#include "utils/simulator/common/check_choices.h"

#include "support/errors.h"
#include "support/files.h"
#include "support/kernel_names.h"
#include "support/parse.h"

#include <algorithm>
#include <fcntl.h>

namespace ferry::sim {
namespace {

std::string_view setting(const char *Name) {
  const char *Value = std::getenv(Name);
  return trim(Value ? Value : "");
}

unsigned bitOf(Check Kind) { return 1U << unsigned(Kind); }

Expected<unsigned> parseKind(std::string_view Typed) {
  std::string Name = lowercase(trim(Typed));
  std::ranges::replace_if(Name, [](char Letter) { return Letter == '_' || Letter == ' '; }, '-');
  if (Name == "all" || Name == "*")
    return ~0U;
  for (unsigned Kind = 0; Kind < unsigned(Check::Other); ++Kind)
    if (Name == CheckNames[Kind] || Name == std::string(CheckNames[Kind]) + "s")
      return 1U << Kind;
  return failure("there is no check '{}'; choose from memory, unwritten, race, barrier, lost-data, "
                 "leak and all",
                 printable(std::string(trim(Typed))));
}

Error readKinds(std::string_view List, unsigned &Kinds) {
  if (!List.empty())
    Kinds = bitOf(Check::Other);
  for (const std::string_view Name : split(List, ',')) {
    Expected<unsigned> Kind = trim(Name).empty() ? 0U : parseKind(Name);
    if (!Kind)
      return Kind.takeError();
    Kinds |= *Kind;
  }
  return {};
}

Error readSuppressions(const std::string &Path, std::vector<CheckChoices::Suppression> &Into) {
  const Descriptor File(open(Path.c_str(), O_RDONLY | O_CLOEXEC));
  Expected<Blob> Bytes = File ? File.readAll() : systemFailure();
  if (!Bytes)
    return Bytes.takeError().context(format("cannot read the suppressions in '{}'", Path));
  std::string_view Text = textOf(*Bytes);
  // Some editors start a file with this mark.
  if (Text.starts_with("\xef\xbb\xbf"))
    Text.remove_prefix(3);
  unsigned Number = 0;
  for (const std::string_view Raw : split(Text, '\n')) {
    const std::string Place = format("{}:{}", Path, ++Number);
    const std::string_view Line = trim(Raw);
    if (Line.empty() || Line.starts_with('#'))
      continue;
    const size_t Colon = Line.find(':');
    if (Colon == Line.npos || trim(Line.substr(Colon + 1)).empty())
      return failure("{}: write CHECK:PATTERN, as in race:setup.cpp:12", Place);
    Expected<unsigned> Kinds = parseKind(Line.substr(0, Colon));
    if (!Kinds)
      return Kinds.takeError().context(Place);
    Into.push_back({*Kinds, std::string(trim(Line.substr(Colon + 1)))});
  }
  return {};
}

/// By its kernel, or by a function, file or line of one of its stacks.
bool mentions(const Finding &Found, std::string_view Pattern, size_t Stacks) {
  if (!Found.Kernel.empty() &&
      containsPattern(format("{} {}", Found.Kernel, titleOfKernel(Found.Kernel)), Pattern))
    return true;
  for (const CallStack &Stack :
       std::span(Found.Stacks).first(std::min(Stacks, Found.Stacks.size())))
    for (const Frame &Each : Stack.Frames)
      if (containsPattern(Each.Function, Pattern) ||
          (Each.Line &&
           containsPattern(format("{}/{}:{}", Each.Folder, Each.File, Each.Line), Pattern)))
        return true;
  return false;
}

} // namespace

Expected<CheckChoices> CheckChoices::fromEnvironment() {
  CheckChoices Read;
  const std::string_view Level = setting("FERRY_CHECK"), Halt = setting("FERRY_CHECK_HALT");
  if (lowercase(Level) == "strict") {
    Read.Level = CheckLevel::Strict;
  } else if (!Level.empty()) {
    Expected<bool> IsOn = parseSwitch(Level);
    if (!IsOn)
      return failure("FERRY_CHECK: cannot use '{}': choose off, on or strict", Level);
    Read.Level = *IsOn ? CheckLevel::On : CheckLevel::Off;
  }
  Expected<bool> Halts = Halt.empty() ? false : parseSwitch(Halt);
  if (!Halts)
    return Halts.takeError().context(format("FERRY_CHECK_HALT: cannot use '{}'", Halt));
  Read.HaltsOnError = *Halts;
  FERRY_TRY(readKinds(setting("FERRY_CHECK_ONLY"), Read.Kinds));
  for (const std::string_view Pattern : split(setting("FERRY_CHECK_KERNELS"), ','))
    if (!trim(Pattern).empty())
      Read.Kernels.emplace_back(trim(Pattern));
  if (const std::string Path(setting("FERRY_CHECK_SUPPRESSIONS")); !Path.empty())
    FERRY_TRY(readSuppressions(Path, Read.Suppressions));
  Read.SarifFile = setting("FERRY_CHECK_SARIF");
  return Read;
}

bool CheckChoices::covers(const Finding &Found) const {
  return (Kinds & bitOf(Found.Kind)) &&
         (Kernels.empty() || Found.Kernel.empty() ||
          std::ranges::any_of(Kernels, [&](const std::string &Pattern) {
            return mentions(Found, Pattern, /*Stacks=*/1);
          }));
}

bool CheckChoices::suppresses(const Finding &Found) const {
  return std::ranges::any_of(Suppressions, [&](const Suppression &Each) {
    return (Each.Kinds & bitOf(Found.Kind)) &&
           (Each.Pattern == "*" || mentions(Found, Each.Pattern, SIZE_MAX));
  });
}

} // namespace ferry::sim
