#include "utils/compiler/driver/flang_jobs.h"

#include "utils/compiler/driver/usage_error.h"

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <spawn.h>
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

bool isMessage(std::string_view Line) {
  return Line.find("error: ") != Line.npos || Line.find("warning: ") != Line.npos ||
         Line.find("note: ") != Line.npos;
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
    runJob(std::move(Driver), Listing);
  } catch (const JobFailed &Failure) {
    Status = Failure.Status;
  }
  std::vector<Job> Jobs;
  std::ifstream Lines(Listing);
  for (std::string Line; std::getline(Lines, Line);)
    if (Line.starts_with(" \""))
      Jobs.push_back(parseJob(Line));
    else if (Verbose || isMessage(Line))
      fmt::print(stderr, "{}\n", Line);
  if (Status != 0)
    throw JobFailed{Status};
  return Jobs;
}

void runJob(Job Command, const fs::path &ErrorFile) {
  std::vector<char *> Argv;
  for (std::string &Word : Command)
    Argv.push_back(Word.data());
  Argv.push_back(nullptr);

  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  if (!ErrorFile.empty())
    posix_spawn_file_actions_addopen(&Actions, STDERR_FILENO, ErrorFile.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  std::fflush(stdout);
  pid_t Child = 0;
  const int Error = posix_spawnp(&Child, Argv[0], &Actions, nullptr, Argv.data(), environ);
  posix_spawn_file_actions_destroy(&Actions);
  int Status = 0;
  if (Error != 0 || waitpid(Child, &Status, 0) < 0)
    throw UsageError(
        fmt::format("cannot run {}: {}", Command[0], std::strerror(Error ? Error : errno)));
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
