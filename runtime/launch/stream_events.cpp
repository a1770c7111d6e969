// What a stream tells the observers.
#include "runtime/launch/device.h"
#include "runtime/tooling/caller.h"
#include "support/errors.h"

#include <unistd.h>

namespace ferry {

EventSite Stream::site() const {
  return {Owner.number(), Id, Current ? Current->Place : SourcePlace(), Current};
}

void Stream::beginEpisode(Episode &Fresh) {
  Fresh.Device = Owner.number();
  Fresh.Info = &Owner.info();
  Fresh.Stream = Id;
  Fresh.Thread = gettid();
  if (!Fresh.Caller)
    Fresh.Caller = programsCaller();
  Fresh.Id = nextEventId();
  Fresh.BeganAt = steadyNow();
  Fresh.Outer = std::exchange(Current, &Fresh);
  Observers.tell(&Observer::onBegin, Fresh);
}

void Stream::endEpisode(Episode &Done) {
  warnOnFailure(Native->readTimes());
  Current = Done.Outer;
  Observers.tell(&Observer::onEnd, Done);
}

Stream::Announcement Stream::tell(Operation Issued) {
  const bool IsWork = Issued.isLaunch() || Issued.Data.isCopy();
  if (!Current && !IsWork) {
    const RoutineEpisode Alone(this);
    (void)tell(std::move(Issued));
    return Announcement();
  }
  if (Current) {
    Issued.Id = nextEventId();
    Issued.IssuedAt = steadyNow();
    if (IsWork && Observers.wantTimes())
      Issued.OnDevice = std::make_shared<Interval>(Interval{.NotBefore = Issued.IssuedAt});
    Current->Operations.push_back(Issued);
  }
  if (Issued.isLaunch())
    Observers.tell(&Observer::onLaunch, site(), Issued.Kernel, Issued.Shape);
  else
    Observers.tell(&Observer::onData, site(), Issued.Data);
  if (!Current)
    return Announcement();
  Operation &Listed = Current->Operations.back();
  if (Listed.OnDevice)
    Native->timeInto(Listed.OnDevice);
  return Announcement(this, &Listed);
}

void Stream::tellIssued(Operation &Issued) {
  if (Issued.OnDevice)
    Native->timeInto(nullptr);
  Observers.tell(&Observer::onIssued, site(), Issued);
}

} // namespace ferry
