#include "support/child_process.h"

#include "support/errors.h"
#include "support/parse.h"

#include <cerrno>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

namespace ferry {
namespace {

/// A file in memory, so that no folder is needed.
Error openInMemory(Descriptor &File) {
  // If the program has closed its own standard files, this could get one of their numbers.
  const Descriptor Low(memfd_create("ferry", MFD_CLOEXEC));
  File = Descriptor(Low ? fcntl(Low.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1);
  return File ? Error() : systemFailure();
}

} // namespace

// posix_spawn copies no memory, which fork does and which pinned memory makes unsafe.
Expected<int> runChild(const CommandLine &Words, const ChildSetup &Setup) {
  std::vector<char *> Argv;
  Argv.reserve(Words.size() + 1);
  for (const std::string &Word : Words)
    Argv.push_back(const_cast<char *>(Word.c_str()));
  Argv.push_back(nullptr);

  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  for (size_t Number = 0; Number < Setup.Files.size(); ++Number)
    if (Setup.Files[Number] >= 0)
      posix_spawn_file_actions_adddup2(&Actions, Setup.Files[Number], Number);
  pid_t Child = 0;
  errno = posix_spawnp(&Child, Argv.front(), &Actions, nullptr, Argv.data(), Setup.Environment);
  Error Failure = errno ? systemFailure() : Error();
  posix_spawn_file_actions_destroy(&Actions);
  FERRY_TRY(std::move(Failure));

  int Status = 0;
  while (waitpid(Child, &Status, 0) < 0 && errno == EINTR) {
  }
  return Status;
}

Expected<Blob> outputOf(const CommandLine &Words) {
  Descriptor Out;
  FERRY_TRY(openInMemory(Out));
  Expected<int> Status = runChild(Words, {.Files = {-1, Out.get(), -1}});
  FERRY_TRY(Status.takeError());
  return *Status == 0 ? Out.readAll() : failure("it failed");
}

Expected<Blob> runFilter(const CommandLine &Words, ByteSpan Input) {
  Descriptor In, Out, Messages;
  for (Descriptor *Each : {&In, &Out, &Messages})
    FERRY_TRY(openInMemory(*Each));
  FERRY_TRY(In.writeAll(Input));
  lseek(In.get(), 0, SEEK_SET);
  // The rest of the environment, such as a profiler in LD_PRELOAD, is meant for the program.
  const char *Libraries = std::getenv("LD_LIBRARY_PATH");
  std::string Setting = format("LD_LIBRARY_PATH={}", Libraries ? Libraries : "");
  std::array<char *, 2> Environment{Libraries ? Setting.data() : nullptr, nullptr};
  Expected<int> Status =
      runChild(Words, {{In.get(), Out.get(), Messages.get()}, Environment.data()});
  FERRY_TRY(Status.takeError());

  // A program that ignores SIGCHLD, or reaps every child, leaves no status: only the output.
  Expected<Blob> Output = Out.readAll();
  if (*Status == 0 && (!Output || !Output->empty()))
    return Output;
  if (WIFSIGNALED(*Status))
    return failure("it was ended by signal {}", WTERMSIG(*Status));
  Expected<Blob> Said = Messages.readAll();
  return Said && !Said->empty() ? failure("{}", trim(textOf(*Said)))
                                : failure("it gave no output, and status {}", WEXITSTATUS(*Status));
}

} // namespace ferry
