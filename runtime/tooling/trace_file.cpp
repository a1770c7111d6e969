#include "runtime/tooling/trace_file.h"

#include "support/errors.h"
#include "support/world_rank.h"

#include <csignal>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

namespace ferry {
namespace {

constexpr std::string_view Ending = "\n]}\n";

std::string withTag(std::string Path, const std::string &Tag) {
  const size_t Name = Path.rfind('/') + 1, Dot = Path.rfind('.');
  return Path.insert(Dot != std::string::npos && Dot > Name ? Dot : Path.size(), "." + Tag);
}

Descriptor openToWrite(const std::string &Path) {
  return Descriptor(open(Path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
}

} // namespace

Expected<TraceFile> TraceFile::create(const std::string &Wanted) {
  const std::optional<uint64_t> Rank = worldRank();
  struct stat Status{};
  const bool IsPipe = stat(Wanted.c_str(), &Status) == 0 && !S_ISREG(Status.st_mode);
  std::string Path = Rank && !IsPipe ? withTag(Wanted, format("rank{}", *Rank)) : Wanted;
  Descriptor File = openToWrite(Path);
  if (File && !IsPipe && flock(File.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    File = openToWrite(Path = withTag(Path, format("pid{}", getpid())));
  if (!File || (!IsPipe && ftruncate(File.get(), 0) != 0))
    return failure("cannot write the trace to {}: {}; name a file in a folder that you can write",
                   Path, systemFailure().message());
  TraceFile Made(std::move(File), Path, IsPipe);
  FERRY_TRY(
      Made.append(format(R"({{"displayTimeUnit":"ns","traceEvents":[)"
                         "\n"
                         R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":"{}"}}}})",
                         getpid(), Rank ? format("rank {}", *Rank) : "offload")));
  return Made;
}

Error TraceFile::send(std::string_view Text) {
  // A reader that has left must not take the program with it.
  sigset_t BrokenPipe, Before;
  sigemptyset(&BrokenPipe);
  sigaddset(&BrokenPipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &BrokenPipe, &Before);
  Error Failure;
  while (!Text.empty() && !Failure) {
    const ssize_t Written = write(File.get(), Text.data(), Text.size());
    if (Written < 0 && errno != EINTR)
      Failure = systemFailure().context("writing the trace to " + Path);
    Text.remove_prefix(std::max<ssize_t>(Written, 0));
  }
  if (const timespec AtOnce{}; Failure)
    sigtimedwait(&BrokenPipe, nullptr, &AtOnce);
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
  return Failure;
}

Error TraceFile::finish() { return IsPipe ? send(Ending) : Error(); }

Error TraceFile::append(std::string_view Events) {
  if (IsPipe)
    return send(Events);
  const std::string Text = format("{}{}", Events, Ending);
  for (size_t Done = 0; Done < Text.size();) {
    const ssize_t Written = pwrite(File.get(), &Text[Done], Text.size() - Done, End + Done);
    if (Written < 0 && errno != EINTR) {
      Error Failure = systemFailure().context("writing the trace to " + Path);
      // What was there before fitted, so the file can be made whole again.
      if (End && ftruncate(File.get(), End + Ending.size()) == 0)
        std::ignore = pwrite(File.get(), Ending.data(), Ending.size(), End);
      return Failure;
    }
    Done += std::max<ssize_t>(Written, 0);
  }
  End += Events.size();
  return {};
}

} // namespace ferry
