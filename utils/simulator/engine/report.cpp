#include "utils/simulator/engine/report.h"

#include "support/files.h"
#include "utils/simulator/engine/record.h"
#include "utils/simulator/engine/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <tuple>
#include <unistd.h>

namespace ferry::sim {

void printLine(std::string_view Text) {
  // One write, past stdio: the line stays whole, and needs no lock that a stuck thread may hold.
  std::string Line = fmt::format("ferry-sim: {}\n", Text);
  std::ignore = write(STDERR_FILENO, Line.data(), Line.size());
}

static std::string withSeed(std::string_view Text) {
  return fmt::format("{} [seed {}, {}]", Text, settings().Seed,
                     settings().Eager ? "eager" : "lazy");
}

void reportError(std::string_view Text, const std::vector<CallStack> &Stacks) {
  printLine(fmt::format("error: {}{}", withSeed(Text), describeStacks(Stacks)));
  record().report(Text);
}

void report(Finding Found) {
  const std::string Text = std::exchange(Found.Text, withSeed(Found.Text));
  const Outcome Result = publish(Found);
  if (Result == Outcome::Hidden || Found.Grade == Finding::Warning)
    return;
  record().report(Text);
  if (Found.Grade != Finding::Fatal)
    stopDebugger();
  if (Result == Outcome::ShownAndHalts)
    endProcess();
}

bool isTraced() {
  const std::string Status = readText("/proc/self/status");
  const size_t At = Status.find("TracerPid:");
  const uint64_t Tracer =
      At == std::string::npos ? 0 : std::strtoul(&Status[Status.find(':', At) + 1], nullptr, 10);
  // Under strace, a trap would end the process.
  const std::string Name = Tracer ? readText(fmt::format("/proc/{}/comm", Tracer)) : "";
  return Name.find("gdb") != std::string::npos || Name.find("lldb") != std::string::npos;
}

void stopDebugger() {
  if (settings().IsDebugged && isTraced())
    raise(SIGTRAP);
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
