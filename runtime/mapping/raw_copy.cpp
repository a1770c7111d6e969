#include "runtime/mapping/raw_copy.h"

#include "support/errors.h"

#include <cstring>
#include <numeric>

namespace ferry {
namespace {

/// The calling thread's streams on both sides of a series of copies; null for the host.
class Route {
public:
  static Expected<Route> between(Device *To, Device *From) {
    Route Made;
    for (auto [Side, Queue] : {std::pair{To, &Made.Target}, std::pair{From, &Made.Source}}) {
      if (!Side)
        continue;
      Expected<Stream *> Leased = Side->threadStream();
      if (!Leased)
        return Leased.takeError();
      *Queue = *Leased;
    }
    return Made;
  }

  Error copy(std::byte *To, const std::byte *From, size_t Bytes) const {
    if (!Bytes)
      return {};
    if (Source && Target)
      Source->report({DataEvent::ToHost, nullptr, From, Bytes, {}});
    const Stream::Announcement Told =
        !used()   ? Stream::Announcement()
        : !Target ? Source->announce({DataEvent::ToHost, To, From, Bytes, {}})
        : !Source
            ? Target->announce({DataEvent::ToDevice, From, To, Bytes, {}})
            : Target->announce(
                  {DataEvent::ToDevice, nullptr, To, Bytes, {}, From, Source->device().number()});
    if (Target && Source)
      return copyBetweenDevices(To, From, Bytes);
    if (Target)
      return Target->copyToDevice(To, From, Bytes);
    if (Source)
      return Source->copyToHost(To, From, Bytes);
    std::memmove(To, From, Bytes);
    return {};
  }

  /// Null for a copy within the host.
  Stream *used() const { return Target ? Target : Source; }
  /// Whatever was enqueued before a failure must not land after the routine has returned.
  Error finish(Error Enqueued) const {
    for (Stream *Side : {Source, Target})
      if (Error Failure = Side ? Side->finish() : Error()) {
        Side->dropUnpacks();
        Enqueued = Enqueued ? std::move(Enqueued) : std::move(Failure);
      }
    return Enqueued;
  }

private:
  Error copyBetweenDevices(std::byte *To, const std::byte *From, size_t Bytes) const {
    if (Target->device().info().Maker == Source->device().info().Maker)
      return Target->native().copyFromDevice(To, Source->device().native(), From, Bytes);
    constexpr size_t MostAtOnce = 4 << 20;
    std::vector<std::byte> Between(std::min(Bytes, MostAtOnce));
    for (size_t Done = 0; Done < Bytes; Done += Between.size()) {
      size_t Part = std::min(Between.size(), Bytes - Done);
      FERRY_TRY(Source->copyToHost(Between.data(), From + Done, Part));
      FERRY_TRY(Source->finish());
      FERRY_TRY(Target->upload(To + Done, Between.data(), Part));
    }
    return {};
  }

  Stream *Target = nullptr, *Source = nullptr;
};

struct SubarrayCopy {
  const Route &Via;
  const ArrayView &To, &From;
  std::span<const size_t> Volume;
  size_t ElementBytes;

  /// \p ToRow and \p FromRow index the dimensions above \p Axis, flattened.
  Error copyAxis(size_t Axis, size_t ToRow, size_t FromRow) const {
    ToRow = ToRow * To.Extents[Axis] + To.Offsets[Axis];
    FromRow = FromRow * From.Extents[Axis] + From.Offsets[Axis];
    if (Axis + 1 == Volume.size())
      return Via.copy(To.Start.Address + ToRow * ElementBytes,
                      From.Start.Address + FromRow * ElementBytes, Volume[Axis] * ElementBytes);
    for (size_t Index = 0; Index < Volume[Axis]; ++Index)
      FERRY_TRY(copyAxis(Axis + 1, ToRow + Index, FromRow + Index));
    return {};
  }
};

/// Folds each dimension that is copied whole, on both sides, into the one above it.
void foldDimensions(ArrayView &To, ArrayView &From, std::vector<size_t> &Volume) {
  for (size_t Axis = Volume.size() - 1; Axis > 0; --Axis) {
    if (Volume[Axis] != To.Extents[Axis] || Volume[Axis] != From.Extents[Axis])
      continue;
    for (ArrayView *Side : {&To, &From}) {
      Side->Offsets[Axis - 1] *= Volume[Axis];
      Side->Extents[Axis - 1] *= Volume[Axis];
      Side->Offsets.erase(Side->Offsets.begin() + Axis);
      Side->Extents.erase(Side->Extents.begin() + Axis);
    }
    Volume[Axis - 1] *= Volume[Axis];
    Volume.erase(Volume.begin() + Axis);
  }
}

Error copyRows(ArrayView To, ArrayView From, std::span<const size_t> Counts, size_t ElementBytes) {
  Expected<Route> Via = Route::between(To.Start.On, From.Start.On);
  if (!Via)
    return Via.takeError();
  const RoutineEpisode Observed(Via->used());
  std::vector<size_t> Volume(Counts.begin(), Counts.end());
  foldDimensions(To, From, Volume);
  return Via->finish(SubarrayCopy{*Via, To, From, Volume, ElementBytes}.copyAxis(0, 0, 0));
}

/// The bytes in each of the pieces in which the subarray lies in \p Side.
size_t runBytes(const ArrayView &Side, std::span<const size_t> Volume, size_t ElementBytes) {
  size_t Bytes = ElementBytes;
  for (size_t Axis = Volume.size(); Axis-- > 0;) {
    Bytes *= Volume[Axis];
    if (Volume[Axis] != Side.Extents[Axis])
      break;
  }
  return Bytes;
}

} // namespace

Error copyBytes(Location To, Location From, size_t Bytes) {
  Expected<Route> Via = Route::between(To.On, From.On);
  if (!Via)
    return Via.takeError();
  const RoutineEpisode Observed(Via->used());
  return Via->finish(Via->copy(To.Address, From.Address, Bytes));
}

Error copySubarray(const ArrayView &To, const ArrayView &From, std::span<const size_t> Volume,
                   size_t ElementBytes) {
  size_t Bytes = std::accumulate(Volume.begin(), Volume.end(), ElementBytes, std::multiplies());
  if (!Bytes)
    return {};
  // Where only the host's side is cut into short rows, they are gathered there for the driver.
  constexpr size_t MostGathered = 64 << 20;
  const ArrayView &Host = To.Start.On ? From : To, &Other = To.Start.On ? To : From;
  size_t HostRun = runBytes(Host, Volume, ElementBytes);
  if (Host.Start.On || !Other.Start.On || Bytes > MostGathered ||
      HostRun > Stream::LargestStagedCopy || HostRun >= runBytes(Other, Volume, ElementBytes))
    return copyRows(To, From, Volume, ElementBytes);
  auto Buffer = std::make_unique_for_overwrite<std::byte[]>(Bytes);
  ArrayView Dense{
      {nullptr, Buffer.get()}, std::vector<size_t>(Volume.size()), {Volume.begin(), Volume.end()}};
  FERRY_TRY(copyRows(Dense, From, Volume, ElementBytes));
  return copyRows(To, Dense, Volume, ElementBytes);
}

Error fillBytes(Location To, uint8_t Value, size_t Bytes) {
  if (!Bytes)
    return {};
  if (!To.On) {
    std::memset(To.Address, Value, Bytes);
    return {};
  }
  Expected<Stream *> Queue = To.On->threadStream();
  if (!Queue)
    return Queue.takeError();
  const RoutineEpisode Observed(*Queue);
  const Stream::Announcement Told =
      (*Queue)->announce({DataEvent::ToDevice, nullptr, To.Address, Bytes, {}});
  FERRY_TRY((*Queue)->native().fill(To.Address, Value, Bytes));
  return (*Queue)->finish();
}

} // namespace ferry
