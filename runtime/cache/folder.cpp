#include "runtime/cache/folder.h"

#include "support/errors.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <dirent.h>
#include <fcntl.h>
#include <sys/random.h>
#include <sys/stat.h>

namespace ferry::cache {
namespace {

constexpr std::string_view Prefix = "ferry-";
constexpr std::array<std::string_view, 3> Suffixes{".entry", ".claim", ".temporary"};
constexpr int64_t Hour = 3600;

std::optional<FileKind> kindOf(std::string_view Name) {
  if (!Name.starts_with(Prefix) ||
      Name.find_first_not_of("0123456789abcdef", Prefix.size()) != Prefix.size() + DigestDigits)
    return std::nullopt;
  const auto *Found = std::ranges::find(Suffixes, Name.substr(Prefix.size() + DigestDigits));
  return Found == Suffixes.end() ? std::nullopt : std::optional(FileKind(Found - Suffixes.begin()));
}

/// No two calls give the same text, on any node.
std::string novelty() {
  static std::atomic<uint64_t> Count{0};
  uint64_t Noise = 0;
  (void)getrandom(&Noise, sizeof Noise, GRND_NONBLOCK);
  return format("{} {} {} {}", Noise, getpid(), ++Count,
                std::chrono::steady_clock::now().time_since_epoch().count());
}

Error checkPrivate(const struct stat &Status) {
  if (Status.st_uid != geteuid())
    return failure("it belongs to another user");
  if (Status.st_mode & (S_IWGRP | S_IWOTH))
    return failure("other users can write to it, which `chmod go-w` would stop");
  return {};
}

Error failureToOpen() {
  return {errno == ENOENT || errno == ESTALE ? ErrorKind::Absent : ErrorKind::Failed,
          std::strerror(errno)};
}

Error makeFolders(const std::string &Path) {
  for (size_t End = 0; End != std::string::npos;) {
    End = Path.find('/', End + 1);
    const std::string Part = Path.substr(0, End);
    if (access(Part.c_str(), F_OK) != 0 && mkdir(Part.c_str(), S_IRWXU) != 0 && errno != EEXIST)
      return systemFailure();
  }
  return {};
}

} // namespace

std::string fileName(FileKind Kind, std::string_view Key) {
  return format("{}{}{}", Prefix,
                Kind == FileKind::Temporary ? digestOf(bytesOf(novelty())) : digestOf(bytesOf(Key)),
                Suffixes[static_cast<size_t>(Kind)]);
}

Expected<Folder> Folder::open(const std::string &Path, bool Make) {
  auto Open = [&] { return Descriptor(::open(Path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)); };
  Descriptor Handle = Open();
  if (!Handle && errno == ENOENT && Make) {
    FERRY_TRY(makeFolders(Path));
    Handle = Open();
  }
  struct stat Status{};
  if (!Handle || fstat(Handle.get(), &Status) != 0)
    return failureToOpen();
  FERRY_TRY(checkPrivate(Status));
  return Folder(std::move(Handle));
}

Expected<Folder::Stored> Folder::read(const std::string &Name) const {
  const Descriptor File(
      openat(descriptor(), Name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  struct stat Status{};
  if (!File || fstat(File.get(), &Status) != 0)
    return failureToOpen();
  if (!S_ISREG(Status.st_mode))
    return failure("it is not a file");
  // The folder may have been open to others once.
  FERRY_TRY(checkPrivate(Status));
  Expected<Blob> Bytes = File.readAll();
  if (!Bytes)
    return Bytes.takeError();
  Expected<Entry> Found = decodeEntry(*Bytes);
  if (!Found)
    return Found.takeError();
  if (Found->Version <= FormatVersion && fileName(FileKind::Entry, Found->Key) != Name)
    return failure("it holds another name's entry");
  return Stored{Found->Version, std::string(Found->Key),
                Blob(Found->Contents.begin(), Found->Contents.end())};
}

std::optional<Blob> Folder::find(std::string_view Key) const {
  const std::string Name = fileName(FileKind::Entry, Key);
  Expected<Stored> Found = read(Name);
  if (!Found || Found->Key != Key)
    return std::nullopt;
  // Rarely, so that a large job's ranks do not all write to the file server.
  if (struct stat Status{}; fstatat(descriptor(), Name.c_str(), &Status, 0) == 0 &&
                            Status.st_mtime + Hour < std::time(nullptr))
    utimensat(descriptor(), Name.c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
  return std::move(Found->Contents);
}

Error Folder::store(std::string_view Key, ByteSpan Contents, uint64_t Cap) const {
  const Blob Bytes = encodeEntry(Key, Contents);
  if (Bytes.size() > Cap)
    return failure("an entry of {} bytes is more than FERRY_CACHE_SIZE allows", Bytes.size());
  const std::string Temporary = fileName(FileKind::Temporary, Key);
  const std::string Name = fileName(FileKind::Entry, Key);
  Descriptor File(openat(descriptor(), Temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                         S_IRUSR | S_IWUSR));
  if (!File)
    return systemFailure();
  // There is no fsync: what a power cut tears fails its checksum.
  Error Failure = File.writeAll(Bytes);
  if (!Failure)
    Failure = File.close();
  if (!Failure && renameat(descriptor(), Temporary.c_str(), descriptor(), Name.c_str()) != 0)
    Failure = systemFailure();
  if (Failure) {
    unlinkat(descriptor(), Temporary.c_str(), 0);
    return Failure;
  }
  Removal Evicted;
  return evict(Cap, Evicted, Name);
}

std::vector<FileInfo> Folder::list() const {
  std::vector<FileInfo> Files;
  dirent **Names = nullptr;
  const int Count = scandirat(descriptor(), ".", &Names, nullptr, nullptr);
  for (dirent *Each : std::span(Names, std::max(Count, 0))) {
    const std::optional<FileKind> Kind = kindOf(Each->d_name);
    if (struct stat Status{};
        Kind && fstatat(descriptor(), Each->d_name, &Status, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISREG(Status.st_mode))
      Files.push_back(
          {Each->d_name, *Kind, static_cast<uint64_t>(Status.st_size), Status.st_mtime});
    std::free(Each);
  }
  std::free(static_cast<void *>(Names));
  std::ranges::sort(Files, {},
                    [](const FileInfo &Each) { return std::tie(Each.Touched, Each.Name); });
  return Files;
}

Error Folder::remove(const FileInfo &File, Removal &Total) const {
  if (unlinkat(descriptor(), File.Name.c_str(), 0) != 0)
    return errno == ENOENT ? Error() : systemFailure().context("removing " + File.Name);
  ++Total.Files;
  Total.Bytes += File.Bytes;
  return {};
}

Error Folder::evict(uint64_t Cap, Removal &Total, std::string_view Spared) const {
  const std::vector<FileInfo> Files = list();
  uint64_t Held = 0;
  for (const FileInfo &Each : Files)
    Held += Each.Kind == FileKind::Entry ? Each.Bytes : 0;
  for (const FileInfo &Each : Files) {
    const bool IsEntry = Each.Kind == FileKind::Entry;
    if (IsEntry ? Held <= Cap || Each.Name == Spared : Each.Touched + Hour > std::time(nullptr))
      continue;
    FERRY_TRY(remove(Each, Total));
    Held -= IsEntry ? Each.Bytes : 0;
  }
  return {};
}

} // namespace ferry::cache
