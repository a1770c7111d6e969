#include "support/files.h"

#include "support/errors.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

namespace ferry {

Error systemFailure() { return failure("{}", std::strerror(errno)); }

Expected<Blob> Descriptor::readAll() const {
  // The kernel's own files do not tell their true size.
  constexpr size_t Step = 4096;
  struct stat Status{};
  if (fstat(Raw, &Status) != 0)
    return systemFailure();
  Blob Bytes(Status.st_size + Step);
  for (size_t Done = 0;;) {
    if (Done == Bytes.size())
      Bytes.resize(Done + Step);
    const ssize_t Got = pread(Raw, &Bytes[Done], Bytes.size() - Done, Done);
    if (Got < 0 && errno != EINTR)
      return systemFailure();
    if (Got == 0) {
      Bytes.resize(Done);
      return Bytes;
    }
    Done += std::max<ssize_t>(Got, 0);
  }
}

Error Descriptor::writeAll(ByteSpan Bytes) const {
  // Past this limit, a write would kill the process.
  if (rlimit Limit{}; getrlimit(RLIMIT_FSIZE, &Limit) == 0 && Bytes.size() > Limit.rlim_cur)
    return failure("{} bytes are more than `ulimit -f` allows a file", Bytes.size());
  while (!Bytes.empty()) {
    const ssize_t Put = write(Raw, Bytes.data(), Bytes.size());
    if (Put < 0 && errno != EINTR)
      return systemFailure();
    Bytes = Bytes.subspan(std::max<ssize_t>(Put, 0));
  }
  return {};
}

Error Descriptor::close() {
  return *this && ::close(std::exchange(Raw, -1)) != 0 ? systemFailure() : Error();
}

std::string readText(const std::string &Path) {
  Expected<Blob> Bytes = Descriptor(open(Path.c_str(), O_RDONLY | O_CLOEXEC)).readAll();
  return Bytes ? std::string(textOf(*Bytes)) : "";
}

std::vector<std::string> namesIn(const std::string &Folder) {
  std::vector<std::string> Names;
  if (DIR *Open = opendir(Folder.c_str())) {
    while (const dirent *Each = readdir(Open))
      if (const std::string_view Name = Each->d_name; Name != "." && Name != "..")
        Names.emplace_back(Name);
    closedir(Open);
  }
  std::ranges::sort(Names);
  return Names;
}

std::string fileOfCode(const void *Address) {
  Dl_info Holder{};
  const std::unique_ptr<char, decltype(&std::free)> Path(
      dladdr(Address, &Holder) ? realpath(Holder.dli_fname, nullptr) : nullptr, std::free);
  return Path ? Path.get() : "";
}

Expected<MappedFile> MappedFile::open(const std::string &Path) {
  const Descriptor File(::open(Path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat Status{};
  if (!File || fstat(File.get(), &Status) != 0)
    return systemFailure();
  if (!S_ISREG(Status.st_mode))
    return failure("it is not a file");
  if (Status.st_size == 0)
    return MappedFile({});
  void *Start = mmap(nullptr, Status.st_size, PROT_READ, MAP_PRIVATE, File.get(), 0);
  if (Start == MAP_FAILED)
    return systemFailure();
  return MappedFile({static_cast<const std::byte *>(Start), static_cast<size_t>(Status.st_size)});
}

MappedFile::~MappedFile() {
  if (!Bytes.empty())
    munmap(const_cast<std::byte *>(Bytes.data()), Bytes.size());
}

std::string buildIdOf(const std::string &Path) {
  Expected<MappedFile> File = MappedFile::open(Path);
  const std::optional<ElfFile> Elf = File ? ElfFile::open(File->bytes()) : std::nullopt;
  const ByteSpan Note = Elf ? Elf->section(".note.gnu.build-id") : ByteSpan();
  constexpr size_t Start = sizeof(Elf64_Nhdr) + sizeof("GNU");
  std::string Id;
  for (std::byte Each : slice(Note, Start, Note.size() - Start))
    Id += format("{:02x}", static_cast<unsigned>(Each));
  return Id;
}

} // namespace ferry
