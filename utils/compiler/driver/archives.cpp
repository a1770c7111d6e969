#include "utils/compiler/driver/archives.h"

#include "support/child_process.h"
#include "support/parse.h"
#include "utils/compiler/driver/older_objects.h"
#include "utils/compiler/driver/running.h"
#include "utils/compiler/driver/vendor_files.h"

#include <algorithm>
#include <fmt/format.h>
#include <llvm/Object/OffloadBinary.h>
#include <map>

namespace fs = std::filesystem;

namespace ferry::wrapper {
namespace {

struct Target {
  std::string Triple, Arch;

  bool isHost() const { return Triple == HostTriple; }
  auto operator<=>(const Target &) const = default;
};

void joinLibraryOptions(std::vector<std::string> &Words) {
  std::vector<std::string> Joined;
  for (std::string &Word : Words)
    if (!Joined.empty() && (Joined.back() == "-L" || Joined.back() == "-l"))
      Joined.back() += Word;
    else
      Joined.push_back(std::move(Word));
  Words = std::move(Joined);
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

/// In order and with repeats, each with the word that names it.
std::vector<std::pair<fs::path, std::string *>> archivesIn(std::vector<std::string> &Words) {
  std::vector<fs::path> Folders;
  for (const std::string &Word : Words)
    if (Word.starts_with("-L"))
      Folders.emplace_back(Word.substr(2));

  std::vector<std::pair<fs::path, std::string *>> Archives;
  bool OnlyStatic = false;
  for (std::string &Word : Words) {
    if (Word == "-Bstatic" || Word == "-static" || Word == "-Bdynamic")
      OnlyStatic = Word != "-Bdynamic";
    else if (!Word.starts_with('-') && Word.ends_with(".a") && isPresent(Word))
      Archives.emplace_back(fs::canonical(Word), &Word);
    else if (Word.starts_with("-l"))
      if (const auto Found = findArchive(Word.substr(2), Folders, OnlyStatic))
        Archives.emplace_back(fs::canonical(*Found), &Word);
  }
  return Archives;
}

std::set<Target> targetsIn(const fs::path &Archive) {
  // The linker reports an archive that cannot be read.
  const auto File = llvm::MemoryBuffer::getFile(Archive.native());
  llvm::SmallVector<llvm::object::OffloadFile> Images;
  if (File)
    consumeError(extractOffloadBinaries(**File, Images));
  std::set<Target> Found;
  for (const llvm::object::OffloadFile &Image : Images)
    Found.insert({Image.getBinary()->getTriple().str(), Image.getBinary()->getArch().str()});
  return Found;
}

/// Empty if the link wants every device.
std::set<std::string> takeWantedDevices(std::vector<std::string> &Words) {
  std::set<std::string> Wanted;
  std::erase_if(Words, [&](std::string_view Word) {
    if (!Word.starts_with(WantedDevicesOption))
      return false;
    for (const std::string_view Name : split(Word.substr(WantedDevicesOption.size()), ','))
      Wanted.emplace(Name);
    return true;
  });
  return Wanted;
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
  if (!Object)
    throw UsageError(fmt::format("cannot link a static library's code for {} ({}); name the "
                                 "architectures to take from it with --offload-arch=LIST",
                                 T.Arch, T.Triple));
  return pathOf(fileInMemory(*Object));
}

} // namespace

void mendArchives(std::vector<std::string> &Words) {
  const std::set<std::string> Wanted = takeWantedDevices(Words);
  joinLibraryOptions(Words);
  std::set<Target> Archived;
  std::map<fs::path, std::set<Target>> Seen;
  for (const auto &[Archive, Word] : archivesIn(Words)) {
    if (!Seen.contains(Archive)) {
      Archived.merge(std::set(Seen[Archive] = targetsIn(Archive)));
      if (!Seen[Archive].empty())
        refuseOlderObjects(Archive);
    } else if (!Seen[Archive].empty() && Archive.native().find('"') == std::string::npos) {
      // Clang would take the device code again. Only the host's linker reads a script.
      const std::string Script = fmt::format("INPUT(\"{}\")", Archive.native());
      *Word = pathOf(fileInMemory(bytesOf(Script)));
    }
  }
  // Clang is reliable only for the targets that some object of the link has: it looks for the
  // others by names that it has already freed.
  for (const Target &T : Archived)
    if (Wanted.empty() || Wanted.contains(T.isHost() ? "host" : T.Arch) ||
        Wanted.contains(T.Triple))
      Words.insert(Words.begin(), emptyObjectFor(T));
}

} // namespace ferry::wrapper
