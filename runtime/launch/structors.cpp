#include "runtime/launch/structors.h"

#include "support/errors.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace ferry {
namespace {

using plugin::HostMemory;

Error finish(plugin::Stream &On) { return On.wait(On.tail().Sequence); }

Error runAlone(plugin::Stream &On, plugin::Module &Loaded, const std::string &Name) {
  Expected<std::unique_ptr<plugin::Kernel>> Code = Loaded.findKernel(Name);
  if (!Code)
    return Code.takeError();
  FERRY_TRY(On.launch(**Code, {}, {}));
  return finish(On);
}

/// A cubin's linker makes no array of the functions. Each is in a variable whose name ends in its
/// priority, and the kernel walks the array that two more variables bound.
class CubinArray {
public:
  CubinArray(plugin::Device &Gpu, plugin::Module &Loaded, const ElfFile &Elf, const char *Stem)
      : Gpu(Gpu), Loaded(Loaded), Prefix(format("__{}_array_", Stem)) {
    for (std::string_view Name : Elf.symbolsFrom(Prefix + "object_")) {
      unsigned Priority = 0;
      std::from_chars(Name.begin() + Name.rfind('_') + 1, Name.end(), Priority);
      if (std::ranges::none_of(Entries, [&](const auto &Each) { return Each.second == Name; }))
        Entries.emplace(Priority, Name);
    }
  }
  ~CubinArray() {
    if (Bounds[0])
      warnOnFailure(Gpu.free(plugin::MemoryKind::Device, static_cast<void *>(Bounds[0])));
  }

  Error build(plugin::Stream &On) {
    Expected<void *> Memory =
        Gpu.allocate(plugin::MemoryKind::Device, (Entries.size() + 1) * sizeof(void *));
    if (!Memory)
      return Memory.takeError();
    Bounds.fill(static_cast<void **>(*Memory));
    for (const auto &[Priority, Name] : Entries) {
      Expected<void *> Entry = pointerVariable(Name);
      if (!Entry)
        return Entry.takeError();
      FERRY_TRY(On.copyFromDevice(static_cast<void *>(Bounds[1]++), Gpu, *Entry, sizeof(void *)));
    }
    for (size_t Side = 0; const char *Suffix : {"start", "end"}) {
      Expected<void *> Bound = pointerVariable(Prefix + Suffix);
      if (!Bound)
        return Bound.takeError();
      FERRY_TRY(On.copyToDevice(*Bound, static_cast<void *>(&Bounds[Side++]), sizeof(void *),
                                HostMemory::Unknown));
    }
    return {};
  }

private:
  Expected<void *> pointerVariable(const std::string &Name) {
    Expected<std::optional<plugin::Global>> Search = Loaded.findGlobal(Name);
    if (!Search)
      return Search.takeError();
    const std::optional<plugin::Global> &Found = *Search;
    if (!Found || Found->Bytes != sizeof(void *))
      return failure("the image lacks the pointer {}; build it with ferry-cc", Name);
    return Found->Address;
  }

  plugin::Device &Gpu;
  plugin::Module &Loaded;
  const std::string Prefix;
  /// By priority, and then in the symbol table's order, which follows the source.
  std::multimap<unsigned, std::string> Entries;
  std::array<void **, 2> Bounds{};
};

} // namespace

Error runStructors(Structors Which, plugin::Device &Gpu, plugin::Module &Loaded,
                   const ElfFile &Elf) {
  const char *Stem = Which == Structors::Constructors ? "init" : "fini";
  bool IsCubin = Elf.header().e_machine == EM_CUDA;
  std::string Kernel = format("{}{}", IsCubin ? "nvptx$device$" : "amdgcn.device.", Stem);
  if (!Elf.defines(Kernel))
    return {};

  Expected<std::unique_ptr<plugin::Stream>> On = Gpu.makeStream();
  if (!On)
    return On.takeError();
  CubinArray Functions(Gpu, Loaded, Elf, Stem);
  Error Failure = IsCubin ? Functions.build(**On) : Error();
  if (!Failure)
    Failure = runAlone(**On, Loaded, Kernel);
  if (!Failure)
    return {};
  // The array may not go while a copy into it is unfinished.
  (void)finish(**On);
  return std::move(Failure).context(
      format("running the {} of device variables",
             Which == Structors::Constructors ? "constructors" : "destructors"));
}

} // namespace ferry
