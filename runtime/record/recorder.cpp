#include "runtime/record/recorder.h"

#include "runtime/image/program_images.h"
#include "runtime/mapping/shared_memory.h"
#include "runtime/process/runtime.h"
#include "runtime/record/folder.h"
#include "runtime/record/snapshot.h"
#include "support/parse.h"
#include "support/world_rank.h"

namespace ferry::record {
namespace {

struct Recorder {
  const RecordSettings &Chosen;
  const std::string Folder;
  const pid_t Process = getpid();
  LiveBlocks Live = {};

  std::mutex CountMutex = {};
  std::map<std::string, bool> IsChosen = {};
  uint64_t Launches = 0;

  /// Recorded launches run one at a time, so that the record is of the one that fails.
  std::recursive_mutex TurnMutex = {};
  /// The launch that the folder holds, or empty.
  std::string Saved = {};
  bool HasWarned = false;
};
Recorder *Started = nullptr;

uint64_t address(const void *Pointer) { return reinterpret_cast<uint64_t>(Pointer); }
std::string textOrEmpty(const char *Text) { return Text ? Text : ""; }

std::shared_ptr<Library> libraryOf(const Kernel &Code) {
  for (std::shared_ptr<Library> &Each : Runtime::get().libraries())
    if (std::ranges::find(Each->Kernels, Code.Name, &Symbol::Name) != Each->Kernels.end())
      return std::move(Each);
  return nullptr;
}

LaunchManifest describeLaunch(const Region &Wanted, const Device &Target) {
  const Settings &Chosen = Target.settings();
  const plugin::Grid Shape = chooseGrid(Wanted.Code, Wanted.Asked, Target.info(), Chosen);
  LaunchManifest Made;
  Made.Kernel = Wanted.Code.Name;
  Made.Place = textOrEmpty(Wanted.Place.Encoded);
  Made.Device = Target.info().Name;
  Made.Arch = Target.info().Arch;
  Made.Number = Wanted.Number;
  // The replay asks as a construct does. Only the number of teams depends on the GPU's size.
  Made.Teams = Target.info().WarpSize ? Shape.Blocks : Wanted.Asked.Teams;
  Made.Threads = Wanted.Asked.Threads;
  if (!Made.Threads[0] && Wanted.Code.Environment.Mode == abi::Spmd &&
      !Wanted.Code.Lowered.HasWarpPerThread)
    Made.Threads[0] = Shape.Threads[0];
  else if (!Made.Threads[0] && Wanted.Code.Environment.Mode != abi::Bare)
    Made.Threads[0] = Chosen.ThreadsPerTeam;
  Made.TripCount = Wanted.Asked.TripCount;
  Made.DynamicSharedBytes = Shape.DynamicSharedBytes;
  Made.Convention = Wanted.Asked.Convention;
  Made.StackBytes = Chosen.StackBytes;
  Made.HeapBytes = Chosen.HeapBytes;
  return Made;
}

Error addCode(Library &Owner, Stream &On, ArchiveWriter &Into, LaunchManifest &Manifest,
              Snapshot &Memory) {
  for (const plugin::Image &Image : Owner.Images) {
    const ByteSpan Bytes = selfContained(Image.Bytes, Owner.File.segmentWith(Image.Bytes.data()));
    Manifest.Images.push_back({Into.size(), Bytes.size()});
    FERRY_TRY(Into.append(Bytes));
  }
  for (const auto &[Symbols, Kind] :
       {std::pair(&Owner.Variables, Block::Variable), {&Owner.VirtualTables, Block::Table}})
    for (const Symbol &Each : *Symbols) {
      if (Each.IsIndirectFunction || Kind == Block::Table)
        Manifest.Twins.push_back(
            {Each.Name, address(Each.Host), Each.Bytes, Each.IsIndirectFunction});
      // A link drops what no kernel uses.
      if (Expected<void *> Address = Owner.deviceAddress(On, Each);
          Address && !Each.IsIndirectFunction)
        Memory.addRoot({Kind, address(*Address), Each.Bytes, Each.Name});
    }
  return {};
}

void addItems(const Region &Wanted, LaunchManifest &Manifest, Snapshot &Memory) {
  for (const MapItem &Item : Wanted.Work.items()) {
    Block Storage{.Name = textOrEmpty(Item.Name.Encoded), .Place = Manifest.Place};
    const Mapping *Map = Wanted.Work.mappingOf(Item);
    if (Item.has(map_type::Private)) {
      Storage.Address = Item.PrivateCopy;
      Storage.Bytes = Item.Bytes;
    } else if (Map && !Item.has(map_type::Literal)) {
      Storage.Address = Map->DeviceBegin;
      Storage.Bytes = Map->End - Map->Begin;
    }
    Memory.addRoot(Storage);
    if (Item.has(map_type::KernelParameter))
      Manifest.Arguments.push_back({Wanted.Work.deviceBase(Item), Storage.Address});
  }
}

/// Gives the file's checksum.
Expected<std::string> saveLaunch(const Region &Wanted, Snapshot &Memory) {
  Stream &On = Wanted.Work.stream();
  const std::shared_ptr<Library> Owner = libraryOf(Wanted.Code);
  if (!Owner)
    return failure("its library has been closed");
  ArchiveWriter File(Started->Folder + LaunchFile);
  LaunchManifest Manifest = describeLaunch(Wanted, On.device());
  FERRY_TRY(addCode(*Owner, On, File, Manifest, Memory));
  addItems(Wanted, Manifest, Memory);
  FERRY_TRY(Memory.saveBefore(File, Manifest));
  return File.finish(encode(Manifest));
}

Error saveResults(const std::string &OfLaunch, Snapshot &Memory) {
  ArchiveWriter File(Started->Folder + ResultsFile);
  ResultsManifest Manifest{OfLaunch, {}};
  FERRY_TRY(Memory.saveChanges(File, Manifest));
  return File.finish(encode(Manifest)).takeError();
}

void warnOnce(const std::string &Text) {
  if (!std::exchange(Started->HasWarned, true))
    warn(Text);
}

std::string describeRecord() {
  return format("{} is recorded in {}", Started->Saved, Started->Folder);
}

[[gnu::destructor(101)]] void sayWhatWasRecorded() {
  if (!Started || Started->Process != getpid())
    return;
  const std::scoped_lock Lock(Started->CountMutex);
  if (!Started->Saved.empty())
    printLine(describeRecord());
  else if (Started->Launches < Started->Chosen.Launches.first)
    warn(format("nothing was recorded: {} had {} launches; `ferry run --profile` lists them",
                Started->Chosen.Kernel.empty()
                    ? "the program"
                    : format("kernels like '{}'", Started->Chosen.Kernel),
                Started->Launches));
}

} // namespace

Error startRecorder(const RecordSettings &Chosen) {
  const std::optional<uint64_t> Rank = worldRank();
  const std::string Folder = Chosen.Folder + (Rank ? format("/rank{}", *Rank) : "");
  FERRY_TRY(prepareFolder(Chosen.Folder));
  FERRY_TRY(prepareFolder(Folder));
  Started = new Recorder{Chosen, Folder};
  Observers.add(Started->Live);
  Observers.SpareBytes = 1;
  return {};
}

uint64_t numberIfWanted(const Kernel &Code) {
  if (!Started)
    return 0;
  const std::scoped_lock Lock(Started->CountMutex);
  const auto [Entry, IsNew] = Started->IsChosen.try_emplace(Code.Name);
  if (IsNew)
    Entry->second = containsPattern(
        format("{} {} {}", Code.Name, titleOfKernel(Code.Name), shortTitleOfKernel(Code.Name)),
        Started->Chosen.Kernel);
  const uint64_t Number = Entry->second ? ++Started->Launches : 0;
  const auto [First, Last] = Started->Chosen.Launches;
  return Number >= First && Number <= Last ? Number : 0;
}

Error recordAround(const Region &Wanted, absl::FunctionRef<Error()> Launch) {
  Stream &On = Wanted.Work.stream();
  const std::string Title =
      format("launch {} ({})", Wanted.Number, shortTitleOfKernel(Wanted.Code.Name));
  FERRY_TRY(On.finish());
  const std::scoped_lock Turn(Started->TurnMutex);
  Snapshot Memory(On, Started->Live.Devices[On.device().number()]);
  Expected<std::string> Checksum = saveLaunch(Wanted, Memory);
  if (!Checksum) {
    warnOnce(format("{} is not recorded: {}", Title, Checksum.error().message()));
    return Launch();
  }
  unlink((Started->Folder + ResultsFile).c_str());
  {
    const std::scoped_lock Lock(Started->CountMutex);
    Started->Saved = Title;
  }
  if (sharesHostMemory(On.device()))
    warnOnce("the device shares the host's memory, of which a record holds only what is mapped");

  Error Outcome = Launch();
  if (!Outcome)
    Outcome = On.finish();
  if (Outcome) {
    printLine(describeRecord());
    return Outcome;
  }
  if (const Error Failure = saveResults(*Checksum, Memory))
    warnOnce(format("the results of {} are not recorded: {}", Title, Failure.message()));
  return {};
}

} // namespace ferry::record
