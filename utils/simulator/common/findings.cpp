#include "utils/simulator/common/findings.h"

#include "support/errors.h"
#include "support/parse.h"
#include "utils/simulator/common/check_choices.h"
#include "utils/simulator/common/sarif.h"

#include <cstdio>
#include <mutex>
#include <unistd.h>

namespace ferry::sim {
namespace {

using Tally = std::array<unsigned, CheckNames.size()>;

std::mutex Mutex;
Tally Errors, Warnings;
unsigned Suppressed = 0;
/// The process that has made them. A forked child does not answer for its parent's.
pid_t Finder = 0;

void say(std::string_view Text) {
  // One write, past stdio: the text stays whole, and needs no lock that a stuck thread may hold.
  const std::string Line = format("ferry-sim: {}\n", Text);
  std::ignore = write(STDERR_FILENO, Line.data(), Line.size());
}

const CheckChoices &choices() {
  static const CheckChoices &Chosen = *new CheckChoices([] {
    Expected<CheckChoices> Read = CheckChoices::fromEnvironment();
    if (!Read) {
      say("error: " + Read.error().message());
      _exit(FailureStatus);
    }
    return std::move(*Read);
  }());
  return Chosen;
}

/// Such as "3 errors (memory 1, race 2)".
std::string describeTally(const Tally &Counts, std::string_view Noun) {
  unsigned Sum = 0;
  std::string Kinds;
  for (size_t Kind = 0; Kind < Counts.size(); ++Kind)
    if (Counts[Kind]) {
      Kinds += format("{}{} {}", Sum ? ", " : " (", CheckNames[Kind], Counts[Kind]);
      Sum += Counts[Kind];
    }
  return format("{} {}{}{}{}", Sum, Noun, Sum == 1 ? "" : "s", Kinds, Sum ? ")" : "");
}

/// Says whether the run has failed.
bool summarize() {
  if (Finder != getpid())
    return false;
  const std::scoped_lock Lock(Mutex);
  Finder = 0;
  const bool HasErrors = Errors != Tally{}, HasWarnings = Warnings != Tally{};
  say(format("summary: {}{}{}{}", HasErrors || !HasWarnings ? describeTally(Errors, "error") : "",
             HasErrors && HasWarnings ? ", " : "",
             HasWarnings ? describeTally(Warnings, "warning") : "",
             Suppressed ? format(", {} suppressed", Suppressed) : ""));
  if (HasErrors || !HasWarnings || choices().Level != CheckLevel::Strict)
    return HasErrors;
  say("error: the warnings above fail the run, since checking is strict");
  return true;
}

/// After the program's exit handlers, and after the destructors of the libraries that use this one.
[[gnu::destructor]] void finish() {
  if (!summarize())
    return;
  std::fflush(nullptr);
  _exit(FailureStatus);
}

} // namespace

bool isChecking() { return choices().Level != CheckLevel::Off; }

Outcome publish(const Finding &Found) {
  const CheckChoices &Chosen = choices();
  const bool IsFatal = Found.Grade == Finding::Fatal, IsError = Found.Grade != Finding::Warning;
  if (!IsFatal && !Chosen.covers(Found))
    return Outcome::Hidden;
  const std::scoped_lock Lock(Mutex);
  if (std::exchange(Finder, getpid()) != getpid()) {
    Errors = Warnings = {};
    Suppressed = 0;
  }
  if (!IsFatal && Chosen.suppresses(Found)) {
    ++Suppressed;
    return Outcome::Hidden;
  }
  ++(IsError ? Errors : Warnings)[size_t(Found.Kind)];
  say(format("{}: {}{}", IsError ? "error" : "warning", Found.Text, describeStacks(Found.Stacks)));
  if (!Chosen.SarifFile.empty())
    if (const Error Failure = addToSarif(Chosen.SarifFile, Found))
      say("warning: " + Failure.message());
  return IsFatal || (IsError && Chosen.HaltsOnError) ? Outcome::ShownAndHalts : Outcome::Shown;
}

std::string describeStacks(const std::vector<CallStack> &Stacks) {
  std::string Text;
  for (const auto &[Title, Frames] : Stacks) {
    if (!Title.empty() && !Frames.empty())
      Text += format("\n  {}:", Title);
    for (size_t Depth = 0; const Frame &Each : Frames)
      if (!Each.Function.empty())
        Text += format("\n    #{} {}{}", Depth++, printable(Each.Function),
                       Each.Line ? format(" at {}:{}", printable(Each.File), Each.Line) : "");
  }
  return Text;
}

void endProcess() {
  if (ftrylockfile(stdout) == 0)
    std::fflush(stdout);
  summarize();
  _exit(FailureStatus);
}

} // namespace ferry::sim
