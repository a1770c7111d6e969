#include "runtime/deferred/schedule.h"

#include "runtime/deferred/task_graph.h"

#include <ranges>

namespace ferry::deferred {
namespace {

using State = Job::State;

constexpr size_t MostSpareJobs = 256, LargestBatch = 64;

/// Whether every task that would have to wait for \p Earlier also has to wait for \p Later.
bool supersedes(const Job &Later, const Job &Earlier) {
  constexpr size_t MostCompared = 1024;
  return Later.Dependences.size() * Earlier.Dependences.size() <= MostCompared &&
         std::ranges::all_of(Earlier.Dependences, [&](const Dependence &Old) {
           return std::ranges::any_of(Later.Dependences, [&](const Dependence &New) {
             return New.Address == Old.Address && (New.writes() || New.Kind == Old.Kind);
           });
         });
}

void goBehind(Job &Later, Precedent Work, bool Supersedes) {
  Work.IsSuperseded = Supersedes;
  Later.After.push_back(Work);
}

} // namespace

Job &Schedule::add() {
  const std::scoped_lock Lock(Mutex);
  while (!unretired() && Spare.size() > MostSpareJobs)
    Spare.pop_back();
  if (Spare.empty())
    Spare.emplace_front(*this);
  Job &Fresh = Spare.front();
  Fresh.Place = Spare.begin();
  Unfinished.splice(Unfinished.end(), Spare, Fresh.Place);
  Fresh.Now = State::Waiting;
  Fresh.Next = Job::Step::Begin;
  Fresh.Serial = nextSerial();
  Fresh.Target = nullptr;
  Fresh.Completion = nullptr;
  Fresh.Destructors = nullptr;
  Fresh.IsSubmitted = Fresh.IsIssued = Fresh.Blocks = false;
  Fresh.Followable.reset();
  clearScratch(Fresh.After);
  clearScratch(Fresh.Dependences);
  NextSerial.add(1);
  UnretiredJobs.add(1);
  UnfinishedJobs.add(1);
  return Fresh;
}

void Schedule::link(Job &Newest, bool MayGoEarly, Agenda &Then) {
  const std::scoped_lock Lock(Mutex);
  Newest.IsSubmitted = true;
  if (!MayGoEarly || Newest.Now != State::Waiting)
    return;
  // A listed job's stand-in is not released, so its links are among those that libomp counts.
  unsigned Unexplained = pendingLinksTo(Newest.StandIn);
  Found.clear();
  for (std::list<Job> *List : {&Unfinished, &Finished, &Rung})
    for (Job &Earlier : *List | std::views::reverse | std::views::take(2 * MostUnfinished)) {
      if (!Unexplained)
        break;
      if (&Earlier == &Newest || !Earlier.IsSubmitted || Earlier.Dependences.empty() ||
          Earlier.Parent != Newest.Parent)
        continue;
      const unsigned Links = linksBetween(Earlier.StandIn, Newest.StandIn);
      Unexplained -= Links;
      if (Links && List == &Unfinished)
        Found.push_back(&Earlier);
    }
  if (Unexplained)
    return;

  if (Newest.Kind == Body::Unknown)
    Newest.Kind = Body::RunsOnHost;
  for (Job *Earlier : Found) {
    const bool Supersedes = supersedes(Newest, *Earlier);
    Earlier->Successors.push_back({&Newest, Supersedes});
    ++Newest.Unfinished;
    if (Earlier->Followable)
      goBehind(Newest, *Earlier->Followable, Supersedes);
    else
      ++Newest.Obstacles;
  }
  offer(Newest, Then);
}

void Schedule::activate(Job &Idle) {
  Idle.Now = State::Active;
  ++ActiveJobs;
}

void Schedule::offer(Job &Idle, Agenda &Then) {
  if (Idle.Now > State::Held)
    return;
  const bool IsFree =
      Idle.Now == State::Held || Idle.Kind == Body::RunsOnHost ? !Idle.Unfinished : !Idle.Obstacles;
  if (IsFree) {
    activate(Idle);
    Then.Runnable.push(Idle);
  }
}

bool Schedule::start(Job &Free) {
  const std::scoped_lock Lock(Mutex);
  if (Free.Now != State::Waiting)
    return false;
  activate(Free);
  return true;
}

bool Schedule::holdBehindOthers(Job &Active) {
  const std::scoped_lock Lock(Mutex);
  if (Active.Unfinished) {
    Active.Now = State::Held;
    --ActiveJobs;
  }
  return Active.Unfinished;
}

void Schedule::noteIssued(Job &Active, Lane *On, std::optional<Precedent> Tail, Agenda &Then) {
  const std::scoped_lock Lock(Mutex);
  Active.IsIssued = true;
  Active.IsInLane = On;
  JobsInLanes += Active.IsInLane;
  if (On && !std::ranges::count(Lanes, On))
    Lanes.push_back(On);
  if (!Tail)
    return;
  Active.Followable = Tail;
  for (const auto [Later, Supersedes] : Active.Successors) {
    goBehind(*Later, *Tail, Supersedes);
    --Later->Obstacles;
    offer(*Later, Then);
  }
}

void Schedule::end(Job &Active, Agenda &Then) {
  const std::scoped_lock Lock(Mutex);
  Active.Now = State::Ended;
  --ActiveJobs;
  JobsInLanes -= std::exchange(Active.IsInLane, false);
  if (!JobsInLanes)
    Lanes.clear();
  if (!Active.Unfinished)
    finish(Active, Then);
}

void Schedule::finish(Job &Ended, Agenda &Then) {
  JobQueue Due;
  Due.push(Ended);
  while (Job *Next = Due.pop()) {
    Next->Now = State::Finished;
    Finished.splice(Finished.end(), Unfinished, Next->Place);
    UnfinishedJobs.add(-1);
    // Nothing can tell that a superseded job has finished, so a chain is retired in batches.
    Job *Unrung = std::exchange(Next->Unrung, nullptr);
    if (Next->Bell) {
      if (Unrung)
        ring(*Unrung, Then);
      Unrung = Next;
    }
    for (const auto [Later, Supersedes] : Next->Successors) {
      // Another of the successor's predecessors might be waiting for that bell.
      if (--Later->Unfinished == 0 && Unrung && Supersedes &&
          Later->Serial - Unrung->Serial < LargestBatch)
        Later->Unrung = std::exchange(Unrung, nullptr);
      Later->Obstacles -= !Next->Followable;
      if (Later->Now == State::Ended && !Later->Unfinished)
        Due.push(*Later);
      else
        offer(*Later, Then);
    }
    clearScratch(Next->Successors);
    if (Unrung)
      ring(*Unrung, Then);
  }
}

void Schedule::ring(Job &Done, Agenda &Then) {
  Rung.splice(Rung.end(), Finished, Done.Place);
  RungJobs.add(1);
  Task *Bell = std::exchange(Done.Bell, nullptr);
  // Not later: a thread that sees it rung spins until it is, perhaps on this thread's core.
  if (Done.Parent != Then.CurrentTask)
    __kmpc_proxy_task_completed_ooo(Bell);
  else
    Then.Bells.push_back(Bell);
}

void Schedule::hangBell(Job &Started, Task *Bell, Agenda &Then) {
  const std::scoped_lock Lock(Mutex);
  Started.Bell = Bell;
  if (Started.Now == State::Finished)
    ring(Started, Then);
}

void Schedule::unlist(Job &Done, std::list<Job> &From) {
  Done.Now = State::Retired;
  Spare.splice(Spare.begin(), From, Done.Place);
  UnretiredJobs.add(-1);
}

bool Schedule::retireIfFinished(Job &Started) {
  const std::scoped_lock Lock(Mutex);
  if (Started.Now != State::Finished)
    return false;
  unlist(Started, Finished);
  return true;
}

Task *Schedule::retire(Job &Answered) {
  const std::scoped_lock Lock(Mutex);
  RungJobs.add(-1);
  unlist(Answered, Rung);
  return std::exchange(Answered.Gate, nullptr);
}

void Schedule::discard(Job &Waiting) {
  const std::scoped_lock Lock(Mutex);
  UnfinishedJobs.add(-1);
  unlist(Waiting, Unfinished);
}

bool Schedule::attachGate(Job &Awaited, Task *Gate) {
  const std::scoped_lock Lock(Mutex);
  if (Awaited.Now == State::Retired)
    return false;
  Awaited.Gate = Gate;
  return true;
}

bool Schedule::isUnissued(uint64_t Serial) {
  const std::scoped_lock Lock(Mutex);
  for (const Job &Each : Unfinished | std::views::reverse)
    if (Each.Serial <= Serial)
      return Each.Serial == Serial && !Each.IsIssued && Each.Now <= State::Active;
  return false;
}

void Schedule::look(JobFilter Awaited, int Level, Outlook &Into) {
  const std::scoped_lock Lock(Mutex);
  const auto Answerable = std::ranges::find_if(
      Rung, [&](const Job &Each) { return Each.Level == Level && !Each.Gate && Awaited(Each); });
  Into.Rung = Answerable == Rung.end() ? nullptr : &*Answerable;
  Into.Lanes = Lanes;
  Into.AreAllInLanes = JobsInLanes == ActiveJobs;
  Into.AnyActive = false;
  size_t Left = ActiveJobs;
  for (auto Each = Unfinished.begin(); Left && !Into.AnyActive; ++Each)
    if (Each->Now == State::Active) {
      Into.AnyActive = Awaited(*Each);
      --Left;
    }
}

bool Schedule::changeIfStuck(JobFilter Chosen, absl::FunctionRef<void(Job &)> Change) {
  const std::scoped_lock Lock(Mutex);
  bool AnyActive = false;
  for (const Job &Each : Unfinished) {
    AnyActive |= Each.Now == State::Active;
    if (AnyActive && Each.IsSubmitted && Each.Now <= State::Active && Chosen(Each))
      return false;
  }
  for (Job &Each : Unfinished)
    if (Each.IsSubmitted && Each.Now == State::Waiting && Chosen(Each))
      Change(Each);
  return true;
}

} // namespace ferry::deferred
