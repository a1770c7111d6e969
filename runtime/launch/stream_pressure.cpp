// What a stream does when the device lacks memory.
#include "runtime/launch/device.h"

namespace ferry {
namespace {

using namespace std::chrono_literals;

constexpr auto BetweenAttempts = 200us;
/// If all others are stalled too, one of them may yet get what it needs, and then finish.
constexpr unsigned MostStalledAttempts = 500;
/// Other threads may start constructs meanwhile, which take the memory first.
constexpr unsigned Rounds = 3;

/// What another stream had started. Later work is not waited for, so the wait has an end.
struct EarlierWork {
  const Stream *On;
  uint64_t Started;

  bool isOver() const { return On->Ended.value() >= Started; }
  bool isStalled() const { return On->IsStalled; }
};

std::vector<EarlierWork> workOfOthers(const Stream &Starved) {
  std::vector<EarlierWork> Found;
  for (const Stream *Each : Starved.device().streams())
    if (const EarlierWork Work{Each, Each->Started.value()}; Each != &Starved && !Work.isOver())
      Found.push_back(Work);
  return Found;
}

class Starvation {
public:
  explicit Starvation(Stream &Of) : Of(Of), IsOutermost(!Of.IsStalled.exchange(true)) {
    ++Of.device().StarvedStreams;
  }
  Starvation(const Starvation &) = delete;
  ~Starvation() {
    --Of.device().StarvedStreams;
    Of.IsStalled = !IsOutermost;
  }

  Stream &Of;
  /// Ending an earlier construct of the stream can lack memory in turn.
  const bool IsOutermost;
};

} // namespace

Error Stream::retryUntilItFits(absl::FunctionRef<bool()> Fits) {
  const Starvation State(*this);
  const auto Attempt = [&] {
    if (auto *EndFinished = Owner.EndsFinishedConstructs.load(); EndFinished && State.IsOutermost)
      EndFinished(*this);
    Owner.releaseIdleMemory();
    return Fits();
  };
  for (unsigned Round = 0; Round < Rounds; ++Round) {
    std::vector<EarlierWork> Awaited = workOfOthers(*this);
    FERRY_TRY(finish());
    if (Attempt() || Awaited.empty())
      return {};
    for (unsigned Stalled = 0; !Awaited.empty() && Stalled < MostStalledAttempts;) {
      std::erase_if(Awaited, std::mem_fn(&EarlierWork::isOver));
      Stalled = std::ranges::all_of(Awaited, &EarlierWork::isStalled) ? Stalled + 1 : 0;
      std::this_thread::sleep_for(BetweenAttempts);
      FERRY_TRY(finish());
      if (Attempt())
        return {};
    }
  }
  return {};
}

} // namespace ferry
