#include "runtime/cache/claim.h"

#include "support/format.h"
#include "support/parse.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <sys/stat.h>
#include <thread>

namespace ferry::cache {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto Beat = 500ms;
/// On the waiter's own clock, since those of two nodes may differ.
constexpr auto LongestSilence = 5s;
/// Looks grow rarer, for the sake of a file server that thousands of ranks ask.
constexpr auto FirstPause = 2ms, LongestPause = 100ms;

/// Processes that have this in common can see one another's ids.
std::string neighbourhood() {
  struct stat Namespace{};
  stat("/proc/self/ns/pid", &Namespace);
  return format("{} {} ", trim(readText("/proc/sys/kernel/random/boot_id")), Namespace.st_ino);
}

bool isKnownToHaveEnded(const Descriptor &Claimed, std::string_view Here) {
  Expected<Blob> Bytes = Claimed.readAll();
  const std::string_view Holder = Bytes ? textOf(*Bytes) : "";
  if (!Holder.starts_with(Here) || !Holder.ends_with('\n'))
    return false;
  // Unlike a signal, this also fails for a process that nobody has reaped yet.
  const std::string Program = format("/proc/{}/exe", trim(Holder.substr(Here.size())));
  std::array<char, 1> Ignored;
  return readlink(Program.c_str(), Ignored.data(), Ignored.size()) < 0 && errno == ENOENT;
}

} // namespace

void Claim::takeOrAwait() {
  // A claim that cannot be removed would otherwise be awaited for ever.
  constexpr int MostHolders = 4;
  for (int Round = 0; Round < MostHolders; ++Round) {
    Held = Descriptor(openat(In.descriptor(), Name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                             S_IRUSR | S_IWUSR));
    if (Held)
      return showLife();
    if (errno != EEXIST || awaitHolder())
      return;
  }
}

void Claim::showLife() {
  // Without the name or the thread, waiters only give up later or sooner than they should.
  (void)Held.writeAll(bytesOf(format("{}{}\n", neighbourhood(), getpid())));
  auto Pump = [](void *Self) -> void * {
    Claim &Mine = *static_cast<Claim *>(Self);
    std::unique_lock Lock(Mine.Mutex);
    while (!Mine.Ending.wait_for(Lock, Beat, [&] { return Mine.IsEnding; }))
      futimens(Mine.Held.get(), nullptr);
    return nullptr;
  };
  // The program's signals are not for this thread.
  sigset_t All, Before;
  sigfillset(&All);
  pthread_sigmask(SIG_SETMASK, &All, &Before);
  if (pthread_t Started; pthread_create(&Started, nullptr, Pump, this) == 0)
    Heart = Started;
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
}

bool Claim::awaitHolder() const {
  const std::string Here = neighbourhood();
  timespec Touched{};
  Clock::time_point LastSign = Clock::now();
  for (auto Pause = FirstPause;; Pause = std::min(Pause + FirstPause, LongestPause)) {
    // Opening it anew makes NFS ask the server.
    const Descriptor Claimed(
        openat(In.descriptor(), Name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    struct stat Status{};
    if (!Claimed || fstat(Claimed.get(), &Status) != 0)
      return true;
    if (Status.st_mtim.tv_sec != Touched.tv_sec || Status.st_mtim.tv_nsec != Touched.tv_nsec) {
      Touched = Status.st_mtim;
      LastSign = Clock::now();
    }
    if (Clock::now() - LastSign > LongestSilence || isKnownToHaveEnded(Claimed, Here)) {
      removeIfStill(Claimed);
      return false;
    }
    std::this_thread::sleep_for(Pause);
  }
}

void Claim::removeIfStill(const Descriptor &Known) const {
  struct stat Then{}, Now{};
  if (fstat(Known.get(), &Then) == 0 && fstatat(In.descriptor(), Name.c_str(), &Now, 0) == 0 &&
      Then.st_ino == Now.st_ino)
    unlinkat(In.descriptor(), Name.c_str(), 0);
}

Claim::~Claim() {
  if (Heart) {
    {
      std::scoped_lock Lock(Mutex);
      IsEnding = true;
    }
    Ending.notify_one();
    pthread_join(*Heart, nullptr);
  }
  if (Held)
    removeIfStill(Held);
}

} // namespace ferry::cache
