#include "utils/compiler/driver/archives.h"

#include "support/child_process.h"
#include "support/offload_binary.h"
#include "support/parse.h"
#include "utils/compiler/driver/vendor_files.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>
#include <sys/mman.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace ferry::wrapper {
namespace {

struct Target {
  std::string Triple, Arch;

  bool isHost() const { return Triple == FERRY_HOST_TRIPLE; }
  auto operator<=>(const Target &) const = default;
};

/// The command line as the linker sees it, with each -L and -l joined to its value.
std::vector<std::string> linkerWords(const Request &R) {
  std::vector<std::string> Words;
  const auto Add = [&](std::string_view Word) {
    if (!Words.empty() && (Words.back() == "-L" || Words.back() == "-l"))
      Words.back() += Word;
    else
      Words.emplace_back(Word);
  };
  for (const std::string &Argument : R.ClangArguments)
    if (Argument.starts_with("-Wl,"))
      for (const std::string_view Word : split(Argument, ','))
        Add(std::string(Word));
    else if (Argument != "-Xlinker")
      Add(Argument);
  return Words;
}

/// For `-lNAME` or `-l:FILE`. A shared library in the same folder or an earlier one wins.
std::optional<fs::path> findArchive(const std::string &Name, const std::vector<fs::path> &Folders,
                                    bool OnlyStatic) {
  const bool IsFile = Name.starts_with(':');
  for (const fs::path &Folder : Folders) {
    if (!IsFile && !OnlyStatic && isPresent(Folder / ("lib" + Name + ".so")))
      break;
    const fs::path File = Folder / (IsFile ? Name.substr(1) : "lib" + Name + ".a");
    if (isPresent(File))
      return File.extension() == ".a" ? std::optional(File) : std::nullopt;
  }
  return std::nullopt;
}

std::set<fs::path> archivesOf(const Request &R) {
  const std::vector<std::string> Words = linkerWords(R);
  std::vector<fs::path> Folders;
  for (const std::string &Word : Words)
    if (Word.starts_with("-L"))
      Folders.emplace_back(Word.substr(2));
  if (const char *More = std::getenv("LIBRARY_PATH"))
    for (const std::string_view Folder : split(More, ':'))
      Folders.emplace_back(std::string(Folder));

  std::set<fs::path> Archives;
  bool OnlyStatic = false;
  for (const std::string &Word : Words) {
    if (Word == "-Bstatic" || Word == "-Bdynamic")
      OnlyStatic = Word == "-Bstatic";
    else if (!Word.starts_with('-') && Word.ends_with(".a"))
      Archives.insert(Word);
    else if (Word.starts_with("-l"))
      if (const auto Found = findArchive(Word.substr(2), Folders, OnlyStatic))
        Archives.insert(*Found);
  }
  return Archives;
}

void addTargetsIn(const fs::path &Archive, std::set<Target> &Found) {
  // The linker reports an archive that cannot be read.
  Expected<MappedFile> File = MappedFile::open(Archive);
  const std::string_view Text = File ? textOf(File->bytes()) : "";
  for (size_t At = 0; (At = Text.find(OffloadBinary::Magic, At)) != Text.npos; ++At)
    if (const auto Binary = OffloadBinary::at(bytesOf(Text), At);
        Binary && !Binary->triple().empty())
      Found.insert({std::string(Binary->triple()), std::string(Binary->arch())});
}

bool isWanted(const Target &T, const Targets &Named) {
  return Named.empty() || (Named.Host && T.isHost()) || std::ranges::count(Named.Nvidia, T.Arch) ||
         std::ranges::count(Named.Amd, T.Arch);
}

std::string emptyObjectFor(const Target &T) {
  std::vector<std::string> Command = {
      fs::path(FERRY_LLVM_BIN) / "clang", "-w", "-fopenmp", "-nogpulib", "-nogpuinc",
      "-fopenmp-targets=" + T.Triple};
  if (!T.isHost())
    Command.insert(Command.end(), {"-Xopenmp-target", "-march=" + T.Arch, "-foffload-lto",
                                   "-Xclang", "-mcode-object-version=none"});
  Command.insert(Command.end(), {"-fPIC", "-c", "-xc", "/dev/null", "-o", "-"});
  Expected<Blob> Object = outputOf(Command);
  const int File = memfd_create("empty.o", 0);
  if (!Object || File < 0 || write(File, Object->data(), Object->size()) != std::ssize(*Object))
    throw UsageError(fmt::format("cannot link a static library's code for {} ({}); name the "
                                 "architectures to take from it with --offload-arch=LIST",
                                 T.Arch, T.Triple));
  return fmt::format("/proc/self/fd/{}", File);
}

} // namespace

std::vector<std::string> objectsForArchivedTargets(const Request &R) {
  std::set<Target> Archived;
  for (const fs::path &Archive : archivesOf(R))
    addTargetsIn(Archive, Archived);
  std::vector<std::string> Objects;
  for (const Target &T : Archived)
    if (isWanted(T, R.Offload))
      Objects.push_back(emptyObjectFor(T));
  return Objects;
}

} // namespace ferry::wrapper
