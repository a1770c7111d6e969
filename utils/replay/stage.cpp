#include "utils/replay/stage.h"

#include "runtime/image/compilers.h"
#include "runtime/image/program_images.h"
#include "support/errors.h"
#include "support/parse.h"
#include "support/settings.h"

#include <ferry/compiler_abi.h>
#include <ferry/map_type.h>

#include <sys/mman.h>

using namespace ferry;
using namespace ferry::abi;

extern "C" {
using DataEntry = void(const Ident *, int64_t, int32_t, void **, void **, const int64_t *,
                       const uint64_t *, const char **, void **);
DataEntry __tgt_target_data_begin_mapper, __tgt_target_data_end_mapper;
void __tgt_register_lib(const BinaryDescriptor *);
int __tgt_target_kernel(const Ident *, int64_t, int32_t, int32_t, const void *,
                        const KernelArguments *);
int omp_get_num_devices();
void *omp_get_mapped_ptr(const void *, int);
void *omp_target_alloc(size_t, int);
void omp_target_free(void *, int);
int omp_target_memcpy(void *, const void *, size_t, size_t, size_t, int, int);
}

namespace ferry::replay {
namespace {

using record::Block;

constexpr int Target = 0;
/// A block gets the place within this many bytes that it had, since code may rely on its alignment.
constexpr uint64_t Alignment = plugin::AllocationAlignment;

/// The runtime takes the file that holds this for the owner of the code.
BinaryDescriptor Binary;
char RegionId;

const char *encodedOrNull(const std::string &Text) { return Text.empty() ? nullptr : Text.c_str(); }

OffloadEntry entry(void *Host, const std::string &Name, uint64_t Bytes,
                   uint16_t Kind = OffloadEntry::OpenMpKind, uint32_t Flags = 0) {
  return {0, OffloadEntry::CurrentVersion, Kind, Flags, Host, Name.c_str(), Bytes, 0, nullptr};
}

uint64_t roomFor(const Block &Each) { return (Each.Bytes / Alignment + 3) * Alignment; }

} // namespace

Error Stage::registerCode() {
  const record::LaunchManifest &Manifest = Record.Manifest;
  Entries.push_back(entry(&RegionId, Manifest.Kernel, 0));
  for (const auto &[Address, Each] : Recorded)
    if (Each.What != Block::Data)
      Entries.push_back(entry(Twins.at(Address).Host, Each.Name, Each.Bytes));
  for (const auto &[Name, Host, Bytes, IsFunction] : Manifest.Twins)
    Entries.push_back(entry(reinterpret_cast<void *>(Host), Name, Bytes,
                            IsFunction ? OffloadEntry::OpenMpKind : FerryEntryKind,
                            IsFunction ? OffloadEntry::Indirect : VirtualTableEntry));

  // A GPU's launch must not quietly run on the host device.
  const bool IsForHost = Manifest.Arch == "host" && !isSimulated();
  for (const auto [Offset, Bytes] : Manifest.Images) {
    const ByteSpan Stored = Record.File.Contents.subspan(Offset, Bytes);
    const Blob &Aligned = Code.emplace_back(Stored.begin(), Stored.end());
    if ((registeredImage(Aligned, {}).Target == plugin::Vendor::Host) == IsForHost)
      Images.push_back({Aligned.data(), Aligned.data() + Bytes, nullptr, nullptr});
  }
  Binary = {static_cast<int32_t>(Images.size()), Images.data(), Entries.data(),
            Entries.data() + Entries.size()};
  __tgt_register_lib(&Binary);
  if (omp_get_num_devices())
    return {};
  return failure("no device here runs the record's code, which ran on {}; {}",
                 printable(Manifest.Arch),
                 isSimulated() ? "simulate a GPU that the program was built for"
                               : "add --simulate " + printable(Manifest.Arch));
}

void Stage::map(const Block &Each, bool Enters) const {
  void *Begin = Twins.at(Each.Address).Host;
  void *Base = Twins.at(Each.Address).Host - Each.Address % Alignment;
  const Ident Place{{}, encodedOrNull(Each.Place)};
  const char *Name = encodedOrNull(Each.Name);
  const auto Bytes = static_cast<int64_t>(Each.Bytes);
  const uint64_t NoCopy = 0;
  (Enters ? __tgt_target_data_begin_mapper : __tgt_target_data_end_mapper)(
      &Place, Target, 1, &Base, &Begin, &Bytes, &NoCopy, &Name, nullptr);
}

Error Stage::restore(const Block &Each) {
  return record::forEachPiece(Each, [&](uint64_t Address, uint64_t Bytes) -> Error {
    const Blob Piece = relocated(before(Each, Address, Bytes), Address);
    // A constant has its value already, and may not be writable.
    if (Each.What == Block::Variable)
      if (Expected<Blob> Now = read(Address, Bytes); !Now || *Now == Piece)
        return Now.takeError();
    if (omp_target_memcpy(Twins.at(Each.Address).Device, Piece.data(), Bytes,
                          Address - Each.Address, 0, Target, omp_get_num_devices()))
      return failure("cannot copy the record's memory to the device");
    return {};
  });
}

Error Stage::setUp() {
  uint64_t Room = Alignment;
  for (const Block &Each : Record.Manifest.Blocks)
    Room += roomFor(Recorded[Each.Address] = Each);
  void *Reserved = mmap(nullptr, Room, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  const auto TooLarge = [&](const char *Where) {
    return failure("the record is too large: it needs {} of memory, which {} lacks; {}",
                   describeBytes(Room), Where,
                   isSimulated() ? "raise FERRY_SIM_MEMORY" : "replay it on a larger one");
  };
  if (Reserved == MAP_FAILED)
    return TooLarge("this machine");
  for (auto *Next = static_cast<std::byte *>(Reserved); const auto &[Address, Each] : Recorded)
    Twins.emplace(Address, std::exchange(Next, Next + roomFor(Each)) + Address % Alignment);

  FERRY_TRY(registerCode());
  void *Trial = omp_target_alloc(Room, Target);
  if (!Trial)
    return TooLarge("the device");
  omp_target_free(Trial, Target);
  FERRY_TRY(Record.File.verifyContents());

  for (auto &[Address, Now] : Twins) {
    const Block &Each = Recorded.at(Address);
    if (Each.What == Block::Data)
      map(Each, /*Enters=*/true);
    Now.Device = static_cast<std::byte *>(omp_get_mapped_ptr(Now.Host, Target));
    if (!Now.Device)
      return failure("the device's code lacks the record's variable '{}'", printable(Each.Name));
  }
  for (const auto &[Address, Each] : Recorded)
    FERRY_TRY(restore(Each));
  return {};
}

void Stage::launch() const {
  const record::LaunchManifest &Manifest = Record.Manifest;
  std::vector<void *> Values;
  Values.reserve(Manifest.Arguments.size());
  for (const auto [Value, Known] : Manifest.Arguments)
    Values.push_back(reinterpret_cast<void *>(relocated({Value, Known ? Known : Value})));
  if (Manifest.Convention == KernelConvention::EnvironmentLast)
    Values.push_back(nullptr);
  const std::vector<int64_t> Sizes(Values.size(), sizeof(void *));
  const std::vector<uint64_t> Types(Values.size(), map_type::KernelParameter | map_type::Literal);
  const KernelArguments Arguments{
      std::ranges::find(Compilers, Manifest.Convention, &CompilerAbi::Kernels)->ArgumentsFormat,
      static_cast<uint32_t>(Values.size()),
      {Values.data(), Values.data(), Sizes.data(), Types.data(), nullptr, nullptr},
      Manifest.TripCount,
      0,
      Manifest.Teams,
      Manifest.Threads,
      Manifest.DynamicSharedBytes};
  const Ident Place{{}, encodedOrNull(Manifest.Place)};
  __tgt_target_kernel(&Place, Target, 0, 0, &RegionId, &Arguments);
}

void Stage::unmapAll() const {
  for (const auto &[Address, Each] : Recorded)
    if (Each.What == Block::Data && Twins.contains(Address) && Twins.at(Address).Device)
      map(Each, /*Enters=*/false);
}

uint64_t Stage::relocated(record::Pointer Old) const {
  const Block *Into = record::blockAround(Recorded, Old.Target);
  return Into ? reinterpret_cast<uint64_t>(Twins.at(Into->Address).Device) +
                    (Old.Value - Into->Address)
              : Old.Value;
}

Blob Stage::relocated(ByteSpan Piece, uint64_t Address) const {
  Blob Copy(Piece.begin(), Piece.end());
  record::forEachPointer(Piece, Address, Record.Manifest.Attached,
                         [&](uint64_t Offset, record::Pointer Old) {
                           const uint64_t New = relocated(Old);
                           std::memcpy(&Copy[Offset], &New, sizeof New);
                         });
  return Copy;
}

Expected<Blob> Stage::read(uint64_t Address, uint64_t Bytes) const {
  Blob Copy(Bytes);
  if (omp_target_memcpy(Copy.data(), reinterpret_cast<void *>(relocated({Address, Address})), Bytes,
                        0, 0, omp_get_num_devices(), Target))
    return failure("cannot copy the results from the device");
  return Copy;
}

} // namespace ferry::replay
