#include "utils/simulator/cuda/image.h"

#include "utils/simulator/cuda/errors.h"
#include "utils/simulator/engine/host_memory.h"
#include "utils/simulator/ptx/ptx.h"

#include <fmt/format.h>

#include <charconv>
#include <cstring>
#include <elf.h>
#include <unistd.h>

namespace ferry::sim::cuda {
namespace {

constexpr uint64_t MaxImageBytes = uint64_t{1} << 31;
constexpr uint32_t ElfMagic = 0x464c457f, FatbinMagic = 0xba55ed50, BitcodeMagic = 0xdec04342;

struct FatbinHeader {
  uint32_t Magic;
  uint16_t Version, HeaderBytes;
  uint64_t PayloadBytes;
};

struct FatbinEntry {
  static constexpr uint16_t CubinKind = 2;
  uint16_t Kind, Version;
  uint32_t HeaderBytes;
  uint64_t PayloadBytes;
};

void read(void *To, const std::byte *From, uint64_t Bytes) {
  require(readHostMemory(To, From, Bytes) == Bytes, "the image ends before its headers say it does",
          CUDA_ERROR_INVALID_IMAGE);
}

template <typename T> T read(const std::byte *From) {
  T Value;
  read(&Value, From, sizeof(T));
  return Value;
}

Cubin readCubin(const std::byte *Start) {
  auto Header = read<Elf64_Ehdr>(Start);
  uint64_t Size = sizeof(Header);
  auto Cover = [&](uint64_t Offset, uint64_t Bytes) {
    require(Offset < MaxImageBytes && Bytes < MaxImageBytes,
            "the image's headers give an impossible size", CUDA_ERROR_INVALID_IMAGE);
    Size = std::max(Size, Offset + Bytes);
  };
  Cover(Header.e_phoff, Header.e_phnum * sizeof(Elf64_Phdr));
  Cover(Header.e_shoff, Header.e_shnum * sizeof(Elf64_Shdr));
  std::vector<Elf64_Shdr> Sections(Header.e_shnum);
  read(Sections.data(), Start + Header.e_shoff, Sections.size() * sizeof(Elf64_Shdr));
  for (const Elf64_Shdr &Section : Sections)
    if (Section.sh_type != SHT_NOBITS)
      Cover(Section.sh_offset, Section.sh_size);
  read<char>(Start + Size - 1); // Before trusting Size with an allocation.
  std::vector<std::byte> Bytes(Size);
  read(Bytes.data(), Start, Size);
  return Cubin::parse(Bytes);
}

bool cubinRunsOn(const Target &Code, uint32_t Sm) {
  return Code.Reach == Target::Scope::Exact ? Code.Sm == Sm
                                            : Code.Sm / 10 == Sm / 10 && Code.Sm <= Sm;
}

std::string readText(const std::byte *Start) {
  std::string Text;
  for (size_t Page = getpagesize();;) {
    size_t Had = Text.size();
    size_t Chunk = Page - reinterpret_cast<uintptr_t>(Start + Had) % Page;
    Text.resize(Had + Chunk);
    require(readHostMemory(&Text[Had], Start + Had, Chunk) == Chunk,
            "the PTX does not end in a NUL", CUDA_ERROR_INVALID_PTX);
    if (size_t End = Text.find('\0', Had); End != std::string::npos)
      return Text.substr(0, End);
  }
}

uint32_t takeNumberAfter(std::string_view &Text, std::string_view Prefix) {
  auto SkipSpaces = [&] {
    Text.remove_prefix(std::min(Text.find_first_not_of(" \t"), Text.size()));
  };
  constexpr const char *Malformed = "the PTX has a malformed .version or .target";
  SkipSpaces();
  require(Text.starts_with(Prefix), Malformed, CUDA_ERROR_INVALID_PTX);
  Text.remove_prefix(Prefix.size());
  SkipSpaces();
  uint16_t Number = 0;
  auto [End, Error] = std::from_chars(Text.data(), Text.data() + Text.size(), Number);
  require(Error == std::errc(), Malformed, CUDA_ERROR_INVALID_PTX);
  Text.remove_prefix(End - Text.data());
  return Number;
}

Target checkPtxHeader(std::string_view Text, uint32_t Sm, const Profile &Traits) {
  size_t VersionAt = Text.find(".version"), TargetAt = Text.find(".target");
  require(VersionAt != std::string::npos, "the image is not a cubin, a fatbin or PTX",
          CUDA_ERROR_INVALID_IMAGE);
  require(!Traits.NoJit, "this driver has no PTX compiler", CUDA_ERROR_JIT_COMPILER_NOT_FOUND);
  require(!Traits.JitDisabled, "compiling PTX is disabled", CUDA_ERROR_JIT_COMPILATION_DISABLED);

  require(TargetAt != std::string::npos, "the PTX has no .target", CUDA_ERROR_INVALID_PTX);
  std::string_view Rest = Text.substr(VersionAt);
  uint32_t Major = takeNumberAfter(Rest, ".version"), Minor = takeNumberAfter(Rest, ".");
  Rest = Text.substr(TargetAt + std::strlen(".target"));
  Target Code{takeNumberAfter(Rest, "sm_")};
  char Suffix = Rest.empty() ? '\0' : Rest.front();
  if (Major * 10 + Minor > Traits.ptxVersion())
    refuse(CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
           fmt::format("PTX {}.{} is newer than this driver", Major, Minor));
  if (Suffix == 'a' || Suffix == 'f')
    Code.Reach = Suffix == 'a' ? Target::Scope::Exact : Target::Scope::Family;
  if (Code.Reach == Target::Scope::Plain ? Code.Sm > Sm : !cubinRunsOn(Code, Sm))
    refuse(CUDA_ERROR_NO_BINARY_FOR_GPU,
           fmt::format("PTX for {} cannot be compiled for sm_{}", Code.name(), Sm));
  return Code;
}

Cubin readFatbin(const std::byte *Start, uint32_t Sm) {
  auto Header = read<FatbinHeader>(Start);
  std::optional<Cubin> Best;
  bool HasOtherCode = false;
  for (uint64_t Offset = 0; Offset < Header.PayloadBytes;) {
    const std::byte *At = Start + Header.HeaderBytes + Offset;
    auto Entry = read<FatbinEntry>(At);
    require(Entry.HeaderBytes >= sizeof(Entry) && Entry.PayloadBytes < MaxImageBytes,
            "the fatbin has a malformed entry", CUDA_ERROR_INVALID_IMAGE);
    Offset += Entry.HeaderBytes + Entry.PayloadBytes;
    const std::byte *Payload = At + Entry.HeaderBytes;
    if (Entry.Kind == FatbinEntry::CubinKind && read<uint32_t>(Payload) == ElfMagic) {
      Cubin Code = readCubin(Payload);
      if (cubinRunsOn(Code.Architecture, Sm) &&
          (!Best || Best->Architecture.Sm < Code.Architecture.Sm))
        Best = std::move(Code);
    } else {
      HasOtherCode = true;
    }
  }
  if (Best)
    return std::move(*Best);
  if (HasOtherCode)
    refuseUnsupported("the simulator reads only the uncompressed cubins of a fatbin");
  refuse(CUDA_ERROR_NO_BINARY_FOR_GPU, fmt::format("the fatbin has no code for sm_{}", Sm));
}

} // namespace

std::vector<std::byte> compilePtx(std::string_view Text, uint32_t Sm, const Profile &Traits) {
  const Target Code = checkPtxHeader(Text, Sm, Traits);
  try {
    return ptx::writeCubin(ptx::read(Text), Sm, Code.Reach == Target::Scope::Exact);
  } catch (const ptx::Invalid &Fault) {
    refuse(CUDA_ERROR_INVALID_PTX, Fault.what());
  }
}

Cubin readImage(const void *Image, uint32_t Sm, const Profile &Traits) {
  const auto *Start = static_cast<const std::byte *>(Image);
  switch (read<uint32_t>(Start)) {
  case ElfMagic: {
    Cubin Code = readCubin(Start);
    if (!cubinRunsOn(Code.Architecture, Sm))
      refuse(CUDA_ERROR_NO_BINARY_FOR_GPU,
             fmt::format("a cubin for {} does not run on sm_{}", Code.Architecture.name(), Sm));
    require(!Traits.OldDriver || !Code.IsFromNewToolkit, "the cubin is newer than this driver",
            CUDA_ERROR_INVALID_IMAGE);
    return Code;
  }
  case FatbinMagic:
    return readFatbin(Start, Sm);
  case BitcodeMagic:
    refuse(CUDA_ERROR_INVALID_IMAGE, "a driver does not accept LLVM bitcode");
  default:
    return Cubin::parse(compilePtx(readText(Start), Sm, Traits));
  }
}

} // namespace ferry::sim::cuda
