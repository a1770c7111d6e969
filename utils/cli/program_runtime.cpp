#include "utils/cli/program_runtime.h"

#include "runtime/image/compilers.h"
#include "support/child_process.h"
#include "support/errors.h"
#include "support/parse.h"
#include "utils/cli/places.h"

#include <algorithm>
#include <filesystem>

namespace ferry::cli {
namespace {

namespace fs = std::filesystem;

struct Dependency {
  /// A preloaded library has no Name.
  std::string Name, Path;
};

/// As the loader finds them. It lists each as `NAME => PATH (ADDRESS)`, or `PATH (ADDRESS)`.
std::vector<Dependency> runtimesOf(const fs::path &Program) {
  constexpr std::string_view Arrow = " => ";
  constexpr const char *OnlyList = "LD_TRACE_LOADED_OBJECTS";
  setenv(OnlyList, "1", /*overwrite=*/1);
  Expected<Blob> List = outputOf({Program});
  unsetenv(OnlyList);
  std::vector<Dependency> Found;
  for (std::string_view Line : split(List ? textOf(*List) : "", '\n')) {
    Line = trim(Line.substr(0, Line.rfind(" (0x")));
    const size_t At = Line.find(Arrow);
    const std::string First(Line.substr(0, At));
    if (isRuntimeName(fs::path(First).filename().native()))
      Found.push_back(At == Line.npos
                          ? Dependency{"", First}
                          : Dependency{First, std::string(Line.substr(At + Arrow.size()))});
  }
  return Found;
}

Error check(const fs::path &Program, const ElfFile &Elf) {
  const std::vector<Dependency> Runtimes = runtimesOf(Program);
  if (Runtimes.empty())
    return std::ranges::count(Elf.imports(), "GOMP_target_ext")
               ? failure("it offloads through GCC's runtime, which Ferry cannot replace; rebuild "
                         "it with ferry-cc")
               : Error();
  for (const Dependency &Each : Runtimes)
    if (!Each.Name.empty())
      FERRY_TRY(compilerForRuntime(Each.Name).takeError());
  if (!isOwnRuntime(Runtimes.front().Path))
    return failure(
        "it gets {}, since an RPATH or LD_PRELOAD names that; start it with LD_PRELOAD={}",
        Runtimes.front().Path, fs::canonical(ownRuntime()).native());
  return {};
}

} // namespace

Error checkRuntimeOf(const std::string &Program) {
  std::error_code Missing;
  const fs::path Path = fs::canonical(locate(Program), Missing);
  Expected<MappedFile> File = MappedFile::open(Path);
  const std::optional<ElfFile> Elf = File ? ElfFile::open(File->bytes()) : std::nullopt;
  // Only glibc's loader is sure to list the libraries in place of running the program.
  if (!Elf || textOf(Elf->section(".interp")).find("/ld-linux-") == std::string_view::npos)
    return {};
  Error Failure = check(Path, *Elf);
  return Failure ? std::move(Failure).context(format("cannot run '{}' on Ferry", Program))
                 : Error();
}

} // namespace ferry::cli
