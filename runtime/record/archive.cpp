#include "runtime/record/archive.h"

#include "runtime/cache/entry.h"
#include "support/errors.h"
#include "support/parse.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <fcntl.h>

namespace ferry::record {
namespace {

constexpr std::array<char, 8> Magic{'F', 'E', 'R', 'R', 'Y', 'R', 'E', 'C'};
using Digits = std::array<char, cache::DigestDigits>;

/// Every format starts with the first two fields.
struct Header {
  std::array<char, 8> Magic;
  uint64_t Version, ContentsBytes, ManifestBytes;
  Digits ContentsChecksum, Checksum;
};

std::string checksumOf(std::string_view ContentsChecksum, std::string_view Manifest) {
  return cache::digestOf(
      bytesOf(std::string(ContentsChecksum) + cache::digestOf(bytesOf(Manifest))));
}

Error damage(const std::string &Path, std::string_view How) {
  return failure("{} is damaged: {}; copy it again, or record anew", Path, How);
}

} // namespace

struct ArchiveWriter::State {
  std::string Temporary;
  FILE *File = nullptr;
  XXH3_state_t Hash{};
};

ArchiveWriter::ArchiveWriter(std::string Path) : Path(std::move(Path)), Own(new State) {
  XXH3_128bits_reset(&Own->Hash);
}

ArchiveWriter::~ArchiveWriter() {
  if (Own->File)
    std::fclose(Own->File);
  if (!Own->Temporary.empty())
    unlink(Own->Temporary.c_str());
}

Error ArchiveWriter::append(ByteSpan Bytes) {
  if (!Own->File) {
    std::string Name = Path + ".XXXXXX";
    const int Made = mkostemp(Name.data(), O_CLOEXEC);
    if (Made >= 0) {
      Own->Temporary = Name;
      Own->File = fdopen(Made, "w");
    }
    if (!Own->File || std::fseek(Own->File, sizeof(Header), SEEK_SET) != 0)
      return systemFailure().context("cannot write " + Path);
  }
  if (std::fwrite(Bytes.data(), 1, Bytes.size(), Own->File) != Bytes.size())
    return systemFailure().context("cannot write " + Path);
  XXH3_128bits_update(&Own->Hash, Bytes.data(), Bytes.size());
  Size += Bytes.size();
  return {};
}

Expected<std::string> ArchiveWriter::finish(std::string_view Manifest) {
  if (Manifest.size() > MostManifestBytes)
    return failure("the list of its blocks takes {}, and the limit is {}",
                   describeBytes(Manifest.size()), describeBytes(MostManifestBytes));
  const XXH128_hash_t Hash = XXH3_128bits_digest(&Own->Hash);
  const std::string OfContents = format("{:016x}{:016x}", Hash.high64, Hash.low64);
  std::string Checksum = checksumOf(OfContents, Manifest);
  Header Start{Magic, FormatVersion, Size, Manifest.size(), {}, {}};
  std::ranges::copy(OfContents, Start.ContentsChecksum.begin());
  std::ranges::copy(Checksum, Start.Checksum.begin());
  FERRY_TRY(append(bytesOf(Manifest)));
  if (std::fseek(Own->File, 0, SEEK_SET) != 0 ||
      std::fwrite(&Start, sizeof Start, 1, Own->File) != 1 ||
      std::fclose(std::exchange(Own->File, nullptr)) != 0 ||
      std::rename(Own->Temporary.c_str(), Path.c_str()) != 0)
    return systemFailure().context("cannot write " + Path);
  Own->Temporary.clear();
  return Checksum;
}

Expected<Archive> Archive::open(const std::string &Path) {
  Expected<MappedFile> File = MappedFile::open(Path);
  if (!File)
    return File.takeError().context("cannot read " + Path);
  const ByteSpan Bytes = File->bytes();
  const std::optional<Header> Start = readAt<Header>(Bytes);
  if (!Start || Start->Magic != Magic)
    return damage(Path, "it does not start as a record does");
  if (Start->Version != FormatVersion)
    return failure(
        "{} is in format {}, and this Ferry reads format {}; use the release that made it", Path,
        Start->Version, FormatVersion);
  if (Start->ManifestBytes > MostManifestBytes)
    return failure("{} is too large: the list of its blocks takes {}, and the limit is {}", Path,
                   describeBytes(Start->ManifestBytes), describeBytes(MostManifestBytes));
  const ByteSpan Rest = Bytes.subspan(sizeof(Header));
  if (Start->ContentsBytes > Rest.size() ||
      Start->ContentsBytes + Start->ManifestBytes != Rest.size())
    return damage(Path, format("it has {} bytes, and should have {}", Bytes.size(),
                               sizeof(Header) + Start->ContentsBytes + Start->ManifestBytes));

  Archive Opened(std::move(*File), Path);
  Opened.Contents = Rest.first(Start->ContentsBytes);
  Opened.Manifest = textOf(Rest.subspan(Start->ContentsBytes));
  Opened.ContentsChecksum =
      textOf(Bytes.subspan(offsetof(Header, ContentsChecksum), sizeof(Digits)));
  Opened.Checksum = textOf(Bytes.subspan(offsetof(Header, Checksum), sizeof(Digits)));
  if (Opened.Checksum != checksumOf(Opened.ContentsChecksum, Opened.Manifest))
    return damage(Path, "its checksum is wrong");
  return Opened;
}

Error Archive::verifyContents() const {
  return cache::digestOf(Contents) == ContentsChecksum
             ? Error()
             : damage(Path, "the checksum of its code and data is wrong");
}

} // namespace ferry::record
