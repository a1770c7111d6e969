#include "utils/simulator/engine/report.h"

#include "utils/simulator/engine/record.h"
#include "utils/simulator/engine/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <tuple>
#include <unistd.h>

namespace ferry::sim {

void printLine(std::string_view Text) {
  // One write, past stdio: the line stays whole, and needs no lock that a stuck thread may hold.
  std::string Line = fmt::format("ferry-sim: {}\n", Text);
  std::ignore = write(STDERR_FILENO, Line.data(), Line.size());
}

void endProcess() {
  if (ftrylockfile(stdout) == 0)
    std::fflush(stdout);
  _exit(FailureStatus);
}

void reportError(std::string_view Text) {
  printLine(fmt::format("error: {} [seed {}, {}]", Text, settings().Seed,
                        settings().Eager ? "eager" : "lazy"));
  record().report(Text);
}

void reportFatal(std::string_view Text) {
  reportError(Text);
  endProcess();
}

bool isWaived(std::string_view Rule) {
  const std::vector<std::string> &Waived = settings().WaivedRules;
  return std::find(Waived.begin(), Waived.end(), Rule) != Waived.end();
}

void breach(std::string_view Rule, std::string_view Text) {
  if (!isWaived(Rule))
    reportFatal(fmt::format("breach of rule {}: {}", Rule, Text));
  record().waived(Rule, Text);
}

} // namespace ferry::sim
