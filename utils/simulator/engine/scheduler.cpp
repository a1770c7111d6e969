// The host's side of the scheduler: who waits, and who runs the work meanwhile.
#include "utils/simulator/engine/scheduler.h"

#include "utils/simulator/engine/settings.h"

#include <thread>

using namespace std::chrono_literals;
using std::chrono::steady_clock;

namespace ferry::sim {
namespace {

/// How long a lone kernel waits for company, and how recently another thread must have called.
constexpr auto HoldLength = 2ms;
constexpr auto ActivityWindow = 100ms;
constexpr uint32_t MaxHoldBackoff = 8;

/// When work that nobody waits for runs anyway: the host may be waiting by other means.
constexpr auto CallbackNeglect = 5ms;
constexpr auto KernelNeglect = 250ms;

constexpr uint32_t StepsPerPoll = 256;
/// Stalled slices after which a kernel is taken to wait for the host.
constexpr uint32_t StallsBeforeLeaving = 256;

thread_local bool IsCallbackThread = false;

} // namespace

Scheduler::Lock::Lock(Scheduler &Owner, bool IsClient)
    : std::unique_lock<std::mutex>(Owner.Mutex, std::defer_lock), Owner(Owner), IsClient(IsClient) {
  reenter();
}

void Scheduler::Lock::reenter() {
  if (!try_lock()) {
    ++Owner.Entering;
    lock();
    --Owner.Entering;
  }
  if (!IsClient)
    return;
  if (uint64_t Previous = std::exchange(Owner.LastCaller, hostThreadId());
      Previous && Previous != Owner.LastCaller)
    Owner.LastChangeOfCaller = steady_clock::now();
}

Scheduler::Lock::~Lock() {
  if (!Owner.Entering)
    Owner.AllEntered.notify_one();
}

Scheduler::Scheduler(AddressSpace &Memory, Options Choices)
    : Memory(Memory), Choices(Choices), Dice(settings().Seed) {}

bool Scheduler::onCallbackThread() { return IsCallbackThread; }

bool Scheduler::othersAreActive() const {
  return steady_clock::now() - LastChangeOfCaller < ActivityWindow;
}

Instant Scheduler::holdTime(Instant Now) {
  if (Choices.Serial || !othersAreActive())
    return {};
  // Threads that take turns under a lock of their own never overlap, so holding must stay cheap.
  if (HoldsToSkip) {
    --HoldsToSkip;
    return {};
  }
  HoldsToSkip = HoldBackoff;
  HoldBackoff = std::min(2 * HoldBackoff + 1, MaxHoldBackoff);
  return Now + HoldLength;
}

void Scheduler::enqueue(const std::shared_ptr<Stream> &To, decltype(Operation::Work) Work,
                        Sequel Then) {
  if (To->Pending.empty())
    Busy.push_back(To);
  Operation &Op = To->Pending.emplace_back();
  Op.Work = std::move(Work);
  Op.Then = std::move(Then);
  Op.Before = To->Frontier;
  Op.Serial = ++Submitted;
  if (auto *Kernel = std::get_if<Launch>(&Op.Work); Kernel && Checker)
    Kernel->Check = Checker->watchLaunch(*Kernel, To->Home.Device, To->next(), Op.Before);
  To->Frontier.add(To->next());
  uint64_t Number = ++To->Line->Enqueued;
  HasFailedWork |= To->Home.Failure.has_value();

  if (!std::holds_alternative<Action>(Op.Work)) {
    Op.EnqueuedAt = steady_clock::now();
    if (!std::exchange(HasBackgroundThread, true))
      std::thread([this] { runNeglectedWork(); }).detach();
    if (std::exchange(BackgroundIsParked, false))
      WorkArrived.notify_one();
  }
  if (std::holds_alternative<Launch>(Op.Work)) {
    To->LastKernel = Number;
    Op.HeldUntil = holdTime(Op.EnqueuedAt);
  }
  wakeRunner();
}

void Scheduler::submit(Lock &Held, const std::shared_ptr<Stream> &To,
                       decltype(Operation::Work) Work) {
  enqueue(To, std::move(Work));
  if (settings().Eager) {
    Waiter W{To->Frontier, Role::RunsUntilAKernelSpins};
    runUntil(Held, W);
  }
  if (To->Pending.size() > Choices.StreamDepth)
    wait(Held, Clock({To->Line, To->Line->Enqueued - Choices.StreamDepth}));
}

void Scheduler::wait(Lock &Held, Clock Goal) {
  Waiter W{std::move(Goal)};
  runUntil(Held, W);
}

bool Scheduler::poll(const Clock &Goal) {
  for (uint32_t Steps = 0; Steps < StepsPerPoll && !Goal.completed() && !Stopped; ++Steps)
    if (step(&Goal) != Step::Ran || Entering)
      break;
  return Goal.completed();
}

void Scheduler::demand(const Ticket &Work) {
  Work.Line->Demanded = std::max(Work.Line->Demanded, Work.Number);
  wakeRunner();
}

void Scheduler::waitUntil(Lock &Held, Condition Done, Instant Deadline, Role Meanwhile) {
  Waiter W{{}, Meanwhile, std::move(Done), Deadline};
  runUntil(Held, W);
}

void Scheduler::pollUntil(const Condition &Done) {
  for (uint32_t Steps = 0; Steps < StepsPerPoll && !Done(); ++Steps)
    if (step(nullptr) != Step::Ran || Entering)
      break;
}

/// A sleeper wakes without counting as entering, so it would never get the lock from a busy runner.
bool Scheduler::anotherWaiterIsDue() const {
  Instant Now = steady_clock::now();
  return std::any_of(Waiters.begin(), Waiters.end(), [&](const Waiter *W) {
    return W != Runner && W->Done && (Now >= W->Deadline || W->Done());
  });
}

bool Scheduler::mayLeave(const Waiter &W) const {
  if (Stopped || (W.Done ? W.Done() : W.Goal.completed()))
    return true;
  if (W.Meanwhile != Role::RunsUntilAKernelSpins)
    return false;
  return std::any_of(Busy.begin(), Busy.end(), [&](const std::shared_ptr<Stream> &S) {
    const KernelRun *Run = S->Pending.front().Run.get();
    return Run && Run->stalls() >= StallsBeforeLeaving &&
           (Choices.Serial || W.Done || W.Goal.reach(*S->Line) > S->Line->Completed);
  });
}

void Scheduler::runUntil(HeldLock &Held, Waiter &W) {
  if (mayLeave(W))
    return;
  Waiters.push_back(&W);
  wakeRunner();
  bool Timed = W.Deadline != Instant::max();
  while (!mayLeave(W) && (!Timed || steady_clock::now() < W.Deadline)) {
    if (W.Meanwhile == Role::Sleeps || (Runner && Runner != &W)) {
      if (!Entering)
        AllEntered.notify_one();
      if (Timed)
        W.Wake.wait_until(Held, W.Deadline);
      else
        W.Wake.wait(Held);
      continue;
    }
    Runner = &W;
    Step Result = step(nullptr);
    if (mayLeave(W))
      break;
    if (Result != Step::Ran)
      W.Wake.wait_for(Held, Result == Step::Idle ? 500us : 100us);
    else if (Entering || anotherWaiterIsDue())
      AllEntered.wait_for(Held, 200us);
  }
  std::erase(Waiters, &W);
  if (Runner == &W)
    Runner = nullptr;
  if (!Runner)
    for (Waiter *Next : Waiters)
      if (Next->Meanwhile != Role::Sleeps && !mayLeave(*Next)) {
        Next->Wake.notify_one();
        break;
      }
}

void Scheduler::wakeSatisfiedWaiters() {
  for (Waiter *W : Waiters)
    if (mayLeave(*W))
      W->Wake.notify_one();
}

void Scheduler::wakeRunner() {
  if (Runner)
    Runner->Wake.notify_one();
}

void Scheduler::giveWay(Lock &Held) {
  if (!othersAreActive())
    return;
  Held.unlock();
  std::this_thread::sleep_for(HoldLength);
  Held.reenter();
}

void Scheduler::stop() {
  Stopped = true;
  wakeSatisfiedWaiters();
}

void Scheduler::runCallbacks() {
  IsCallbackThread = true;
  HeldLock Held(Mutex);
  for (;;) {
    CallbackQueued.wait(Held, [&] { return !CallbackQueue.empty() && !Stopped; });
    std::shared_ptr<Stream> S = std::move(CallbackQueue.front());
    CallbackQueue.pop_front();
    Operation &Op = S->Pending.front();
    Callback Work = std::move(std::get<Callback>(Op.Work));
    // The callback is host code, and it knows that the work before it is done.
    Op.Before.observe();
    CallbackStartedAt = steady_clock::now();
    ++CallbackEpoch;
    Held.unlock();
    Work.Function();
    ++Entering;
    Held.lock();
    --Entering;
    ++CallbackEpoch;
    complete(*S);
    wakeRunner();
  }
}

void Scheduler::runNeglectedWork() {
  HeldLock Held(Mutex);
  for (;;) {
    BackgroundIsParked = Busy.empty() || Stopped;
    WorkArrived.wait(Held, [&] { return !BackgroundIsParked; });
    WorkArrived.wait_for(Held, CallbackNeglect);

    // Copies are left alone: the host cannot learn of their end except through the driver.
    Waiter W;
    Instant Now = steady_clock::now();
    for (const std::shared_ptr<Stream> &S : Busy) {
      uint64_t Number = S->Line->Completed;
      for (const Operation &Op : S->Pending) {
        ++Number;
        auto Age = Now - Op.EnqueuedAt;
        if (settings().Eager || (std::holds_alternative<Launch>(Op.Work) && Age > KernelNeglect) ||
            (std::holds_alternative<Callback>(Op.Work) && Age > CallbackNeglect))
          W.Goal.add({S->Line, Number});
      }
    }
    runUntil(Held, W);
  }
}

} // namespace ferry::sim
