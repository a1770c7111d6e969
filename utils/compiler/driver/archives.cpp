#include "utils/compiler/driver/archives.h"

#include "support/child_process.h"
#include "support/parse.h"
#include "utils/compiler/driver/running.h"
#include "utils/compiler/driver/vendor_files.h"

#include <algorithm>
#include <fmt/format.h>
#include <llvm/Object/OffloadBinary.h>
#include <map>

namespace fs = std::filesystem;
using namespace clang::options;

namespace ferry::wrapper {
namespace {

struct Target {
  std::string Triple, Arch;

  bool isHost() const { return Triple == HostTriple; }
  auto operator<=>(const Target &) const = default;
};

/// A word of the linker's, with a -L or -l joined to its value.
struct LinkerWord {
  std::string Text;
  /// Where it is among the request's options, and that option's values.
  size_t OptionAt, ValueAt;
};

std::vector<LinkerWord> linkerWords(const Request &R) {
  std::vector<LinkerWord> Words;
  for (const auto [OptionAt, Each] : llvm::enumerate(R.Options))
    if (Each.is(OPT_L, OPT_l, OPT_INPUT, OPT__DASH_DASH, OPT_Wl_COMMA, OPT_Xlinker))
      for (const auto [ValueAt, Value] : llvm::enumerate(Each.Values)) {
        if (!Words.empty() && (Words.back().Text == "-L" || Words.back().Text == "-l"))
          Words.back().Text += Value;
        else
          Words.push_back({(Each.is(OPT_L)   ? "-L"
                            : Each.is(OPT_l) ? "-l"
                                             : "") +
                               Value,
                           OptionAt, ValueAt});
      }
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

/// In order, with repeats.
std::vector<std::pair<fs::path, LinkerWord>> archivesOf(const Request &R) {
  const std::vector<LinkerWord> Words = linkerWords(R);
  std::vector<fs::path> Folders;
  for (const LinkerWord &Word : Words)
    if (Word.Text.starts_with("-L"))
      Folders.emplace_back(Word.Text.substr(2));
  if (const char *More = std::getenv("LIBRARY_PATH"))
    for (const std::string_view Folder : split(More, ':'))
      Folders.emplace_back(std::string(Folder));

  std::vector<std::pair<fs::path, LinkerWord>> Archives;
  bool OnlyStatic = false;
  for (const LinkerWord &Word : Words) {
    const std::string &Text = Word.Text;
    if (Text == "-Bstatic" || Text == "-Bdynamic")
      OnlyStatic = Text == "-Bstatic";
    else if (!Text.starts_with('-') && Text.ends_with(".a") && isPresent(Text))
      Archives.emplace_back(fs::canonical(Text), Word);
    else if (Text.starts_with("-l"))
      if (const auto Found = findArchive(Text.substr(2), Folders, OnlyStatic))
        Archives.emplace_back(fs::canonical(*Found), Word);
  }
  return Archives;
}

void addTargetsIn(const fs::path &Archive, std::set<Target> &Found) {
  // The linker reports an archive that cannot be read.
  const auto File = llvm::MemoryBuffer::getFile(Archive.native());
  llvm::SmallVector<llvm::object::OffloadFile> Images;
  if (File)
    consumeError(extractOffloadBinaries(**File, Images));
  for (const llvm::object::OffloadFile &Image : Images)
    Found.insert({Image.getBinary()->getTriple().str(), Image.getBinary()->getArch().str()});
}

bool isWanted(const Target &T, const Request &R) {
  if (R.Offload.empty() || T.isHost())
    return R.Offload.empty() || R.Offload.Host;
  const std::vector<std::string> &Named = R.Offload.of(T.Triple);
  return std::ranges::count(Named, T.Arch) || (Named.empty() && R.GpuTriples.contains(T.Triple));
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

void hideRepeatedArchives(Request &R) {
  std::set<fs::path> Seen;
  std::map<fs::path, std::string> Scripts;
  for (const auto &[Archive, Word] : archivesOf(R)) {
    Option &Naming = R.Options[Word.OptionAt];
    std::string &Value = Naming.Values[Word.ValueAt];
    if (Seen.insert(Archive).second || Value == "-l" || Naming.is(OPT__DASH_DASH) ||
        Archive.native().find('"') != std::string::npos)
      continue;
    std::string &Script = Scripts[Archive];
    if (Script.empty()) {
      const std::string Text = fmt::format("INPUT(\"{}\")", Archive.native());
      Script = pathOf(fileInMemory(bytesOf(Text)));
    }
    Value = Script;
    Naming.Words.clear();
    for (const std::string &Each : Naming.Values)
      Naming.Words.insert(Naming.Words.end(), {"-Xlinker", Each});
    Naming.Kind = clang::getDriverOptTable().getOption(OPT_Xlinker);
  }
}

std::vector<std::string> objectsForArchivedTargets(const Request &R) {
  std::set<Target> Archived;
  std::set<fs::path> Seen;
  for (const auto &[Archive, Word] : archivesOf(R))
    if (Seen.insert(Archive).second)
      addTargetsIn(Archive, Archived);
  std::vector<std::string> Objects;
  for (const Target &T : Archived)
    if (isWanted(T, R))
      Objects.push_back(emptyObjectFor(T));
  return Objects;
}

} // namespace ferry::wrapper
