#include "support/child_process.h"

#include "support/errors.h"
#include "support/parse.h"

#include <array>
#include <cerrno>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

namespace ferry {
namespace {

using StandardFiles = std::array<Descriptor, 3>;

Error openInMemory(StandardFiles &Files) {
  for (Descriptor &Each : Files) {
    // If the program has closed its own standard files, this could get one of their numbers.
    const Descriptor Low(memfd_create("ferry", MFD_CLOEXEC));
    Each = Descriptor(Low ? fcntl(Low.get(), F_DUPFD_CLOEXEC, Files.size()) : -1);
    if (!Each)
      return systemFailure();
  }
  return {};
}

/// posix_spawn copies no memory, which fork does and which pinned memory makes unsafe.
Expected<pid_t> spawn(const std::vector<std::string> &Command, const StandardFiles &Files) {
  std::vector<char *> Words;
  Words.reserve(Command.size() + 1);
  for (const std::string &Word : Command)
    Words.push_back(const_cast<char *>(Word.c_str()));
  Words.push_back(nullptr);
  // The rest of the environment, such as a profiler in LD_PRELOAD, is meant for the program.
  const char *Libraries = std::getenv("LD_LIBRARY_PATH");
  std::string Setting = format("LD_LIBRARY_PATH={}", Libraries ? Libraries : "");
  std::array<char *, 2> Environment{Libraries ? Setting.data() : nullptr, nullptr};

  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  for (int Number = 0; const Descriptor &Each : Files)
    posix_spawn_file_actions_adddup2(&Actions, Each.get(), Number++);
  pid_t Child = 0;
  errno = posix_spawn(&Child, Words.front(), &Actions, nullptr, Words.data(), Environment.data());
  Error Failure = errno ? systemFailure() : Error();
  posix_spawn_file_actions_destroy(&Actions);
  return Failure ? Expected<pid_t>(std::move(Failure)) : Child;
}

} // namespace

Expected<Blob> runFilter(const std::vector<std::string> &Command, ByteSpan Input) {
  StandardFiles Files;
  FERRY_TRY(openInMemory(Files));
  const auto &[In, Out, Messages] = Files;
  FERRY_TRY(In.writeAll(Input));
  lseek(In.get(), 0, SEEK_SET);
  Expected<pid_t> Child = spawn(Command, Files);
  if (!Child)
    return Child.takeError();

  // A program that ignores SIGCHLD, or reaps every child, leaves no status: only the output.
  int Status = 0;
  while (waitpid(*Child, &Status, 0) < 0 && errno == EINTR) {
  }
  Expected<Blob> Output = Out.readAll();
  if (Status == 0 && (!Output || !Output->empty()))
    return Output;
  if (WIFSIGNALED(Status))
    return failure("it was ended by signal {}", WTERMSIG(Status));
  Expected<Blob> Said = Messages.readAll();
  return Said && !Said->empty() ? failure("{}", trim(textOf(*Said)))
                                : failure("it gave no output, and status {}", WEXITSTATUS(Status));
}

} // namespace ferry
