#include "runtime/process/execution.h"

#include "runtime/mapping/shared_memory.h"
#include "runtime/process/stray_pointers.h"
#include "runtime/record/recorder.h"
#include "runtime/tooling/log.h"
#include "support/errors.h"

namespace ferry {
namespace {

const std::thread::id LoadingThread = std::this_thread::get_id();

} // namespace

Error Execution::findCode(const void *RegionId) {
  FERRY_TRY(checkRequirements(On->device()));
  Code = On->Kernels.find(RegionId);
  if (!Code) [[unlikely]] {
    Expected<KernelRef> Found = Runtime::get().findKernel(*On, RegionId);
    if (!Found)
      return Found.takeError();
    Code = std::move(*Found);
  }
  return {};
}

/// Another thread that shares a new mapping is to wait for its copy, and not for what follows that.
/// A program that offloads from its first thread alone is spared the driver's call.
Error Execution::markCopies() {
  if (On->tail().done() || (!On->device().hasSeveralStreams() && !omp_in_parallel() &&
                            std::this_thread::get_id() == LoadingThread))
    return {};
  return On->native().mark();
}

Error Execution::issueRegion(const LaunchRequest &Asked, std::unique_lock<std::mutex> *Turn) {
  const uint64_t Recorded = Observers ? record::numberIfWanted(*Code) : 0;
  const Kernel &Chosen =
      Code->Carrier && !Recorded && Work.carry(Code->Carried) ? *Code->Carrier : *Code;
  if (Turn) [[unlikely]]
    FERRY_TRY(reserveLaunchState(*On, Chosen, Asked));
  FERRY_TRY(Work.enterRegion(Turn));
  if (Work.hasWrittenForOthers())
    FERRY_TRY(markCopies());
  Parameters.clear();
  uint64_t UsesAtomics = Code->AtomicParameters;
  for (const MapItem &Item : Work.items()) {
    if (!Item.has(map_type::KernelParameter))
      continue;
    Parameters.addVariable(Work.deviceBase(Item));
    UsesAtomics >>= 1;
    if (UsesAtomics & 1) [[unlikely]]
      Parameters.AllowsFastAtomics &= Work.takesFastAtomics(Item);
  }
  for (const uint64_t Word : Work.carriedWords())
    Parameters.addVariable(Word);
  const auto Launch = [&] { return launchKernel(*On, Chosen, Asked, Parameters); };
  FERRY_TRY(Recorded ? record::recordAround({Work, Chosen, Asked, Place, Recorded}, Launch)
                     : Launch());
  return Work.followKernel();
}

Error Execution::issueData(std::unique_lock<std::mutex> *Turn) {
  FERRY_TRY(checkRequirements(On->device()));
  if (Directive == Episode::EnterData) {
    FERRY_TRY(Work.enterData(Turn));
    return NoWait && Work.hasWrittenForOthers() ? markCopies() : Error();
  }
  if (Turn)
    Turn->unlock();
  if (Foreign)
    FERRY_TRY(On->native().join(*Foreign));
  return Directive == Episode::ExitData ? Work.exitData() : Work.update();
}

Error Execution::issue(const LaunchRequest &Asked, std::unique_lock<std::mutex> *Turn) {
  const bool IsRegion = Directive == Episode::Region;
  Error Result = IsRegion ? issueRegion(Asked, Turn) : issueData(Turn);
  if (Observers && (IsRegion || Result) && logs(log_topic::Table)) [[unlikely]]
    Target->printMappings();
  return Result;
}

Error Execution::wait() {
  for (;;) {
    if (Ticket Pending = Work.pending(); !Pending.done())
      FERRY_TRY(Pending.wait());
    Expected<bool> Ended = Work.advance();
    if (!Ended || *Ended)
      return Ended.takeError();
  }
}

void Execution::leave() {
  if (Observed)
    Observed->LeftAt = steadyNow();
  On->Current = nullptr;
}

[[gnu::cold]] void Execution::fail(Error Failure) {
  const Device &Hardware = Target->Hardware;
  for (const MapItem &Item : Work.items())
    if (Item.has(map_type::Literal) && !Failure.is(ErrorKind::ShutDown))
      if (const std::string Why =
              explainForeign(reinterpret_cast<void *>(Item.Base), Hardware.number());
          !Why.empty())
        Failure = failure("{}; {} {}, so run the region there or copy the data", Failure.message(),
                          Item.Name.Encoded ? Item.Name.text() : "a pointer", Why);
  if (Failure.is(ErrorKind::OutOfMemory) && isSimulated())
    Failure = failure("{}; FERRY_SIM_MEMORY sets a simulated GPU's memory", Failure.message());
  if (Code)
    Failure = std::move(Failure).context(describeKernel(Code->Name));
  constexpr std::array Doing{"target region", "mapping data", "unmapping data", "target update",
                             "interop"};
  fatalAt(Place,
          std::move(Failure).context(format("{} on {}", Doing.at(Directive), Hardware.describe())));
}

} // namespace ferry
