#include "utils/compiler/driver/flang_jobs.h"

#include "support/child_process.h"
#include "utils/compiler/driver/usage_error.h"

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Config/llvm-config.h>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace ferry::wrapper {
namespace {

Job parseJob(const std::string &Line) {
  std::istringstream Words(Line);
  Job Parsed;
  for (std::string Word; Words >> std::quoted(Word);)
    Parsed.push_back(Word);
  return Parsed;
}

/// Flang says these of every file that uses a recent OpenMP, offloads `do concurrent`, or has
/// a debugging option that only the host takes.
bool isDisclaimer(std::string_view Line) {
  return (Line.find("OpenMP support for version ") != Line.npos && Line.ends_with("incomplete")) ||
         Line.ends_with("to OpenMP is still experimental.") ||
         Line.ends_with("[-Wunsupported-target-opt]");
}

bool isMessage(std::string_view Line) {
  return Line.find("error: ") != Line.npos || Line.find("warning: ") != Line.npos ||
         Line.find("note: ") != Line.npos;
}

/// Ferry's plugins would crash it.
bool namesOtherVersion(std::string_view Line) {
  constexpr std::string_view Mark = " version ";
  const size_t At = Line.find(Mark);
  return At != Line.npos && Line.find("flang") < At && Line.find(':') > At &&
         !Line.substr(At + Mark.size()).starts_with(fmt::format("{}.", LLVM_VERSION_MAJOR));
}

} // namespace

JobRunner::JobRunner() {
  std::string Name = fs::temp_directory_path() / "ferry-flang-XXXXXX";
  if (!mkdtemp(Name.data()))
    throw UsageError(fmt::format("cannot create '{}': {}; set TMPDIR to a folder that you can "
                                 "write to",
                                 Name, std::strerror(errno)));
  Folder = Name;
  setenv("TMPDIR", Name.c_str(), /*overwrite=*/1);
  // An interrupt ends the running job, and this process lives to remove the folder.
  std::signal(SIGINT, [](int) {});
}

JobRunner::~JobRunner() {
  std::error_code Ignored;
  fs::remove_all(Folder, Ignored);
}

std::vector<Job> JobRunner::jobsOf(Job Driver, bool Verbose) const {
  const fs::path Listing = Folder / "jobs";
  Driver.insert(Driver.begin() + 1, "-###");
  int Status = 0;
  try {
    runJob(Driver, Listing);
  } catch (const JobFailed &Failure) {
    Status = Failure.Status;
  }
  std::vector<Job> Jobs;
  std::ifstream Lines(Listing);
  for (std::string Line; std::getline(Lines, Line);)
    if (Line.starts_with(" \""))
      Jobs.push_back(parseJob(Line));
    else if (namesOtherVersion(Line))
      throw UsageError(fmt::format("Ferry needs flang {0}, and '{1}' is {2}; install flang-{0}, or "
                                   "set FERRY_FLANG to its path",
                                   LLVM_VERSION_MAJOR, Driver.front(), Line));
    else if (!isDisclaimer(Line) && (Verbose || isMessage(Line)))
      fmt::print(stderr, "{}\n", Line);
  if (Status != 0)
    throw JobFailed{Status};
  return Jobs;
}

void JobRunner::run(const Job &Command) {
  const fs::path Messages = Folder / "messages";
  const llvm::scope_exit Show([&] {
    std::ifstream Lines(Messages);
    std::string Text;
    for (std::string Line; std::getline(Lines, Line);)
      if (!isDisclaimer(Line))
        Text += Line + '\n';
    if (Said.insert(Text).second)
      std::cerr << Text;
  });
  runJob(Command, Messages);
}

void runJob(const Job &Command, const fs::path &ErrorFile) {
  const Descriptor Errors(ErrorFile.empty() ? -1 : creat(ErrorFile.c_str(), S_IRUSR | S_IWUSR));
  if (!ErrorFile.empty() && !Errors)
    throw UsageError(
        fmt::format("cannot create '{}': {}", ErrorFile.native(), std::strerror(errno)));
  std::fflush(stdout);
  Expected<int> Ended = runChild(Command, {.Files = {-1, -1, Errors.get()}});
  if (!Ended)
    throw UsageError(fmt::format("cannot run {}: {}", Command[0], Ended.error().message()));
  const int Status = *Ended;
  if (WIFSIGNALED(Status))
    throw UsageError(fmt::format("{} was stopped by a signal ({}); -v shows its arguments",
                                 Command[0], strsignal(WTERMSIG(Status))));
  if (WEXITSTATUS(Status) != 0)
    throw JobFailed{WEXITSTATUS(Status)};
}

void printJob(const Job &Command) {
  for (const std::string &Word : Command)
    std::cerr << ' ' << std::quoted(Word);
  std::cerr << '\n';
}

} // namespace ferry::wrapper
