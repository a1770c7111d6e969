#include "utils/compiler/driver/running.h"

#include "utils/compiler/driver/usage_error.h"
#include "utils/compiler/passes/common/notes.h"

#include <cstring>
#include <fmt/format.h>
#include <iomanip>
#include <iostream>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Program.h>
#include <sstream>
#include <sys/mman.h>
#include <unistd.h>

namespace ferry::wrapper {

int fileInMemory(ByteSpan Contents) {
  const int File = memfd_create("ferry", 0);
  if (File < 0 || pwrite(File, Contents.data(), Contents.size(), 0) != std::ssize(Contents))
    throw UsageError(fmt::format("cannot keep a file in memory: {}", std::strerror(errno)));
  return File;
}

std::string pathOf(int File) { return fmt::format("/proc/self/fd/{}", File); }

void prepareProcess(const Request &R) {
  // Each device's compilation reads the source anew, which a pipe does not allow.
  if (!R.has(clang::options::OPT__HASH_HASH_HASH) &&
      std::ranges::any_of(R.Inputs, [](const Input &Each) {
        return Each.Path == "-" || Each.Path == "/dev/stdin";
      })) {
    std::ostringstream Text;
    Text << std::cin.rdbuf();
    dup2(fileInMemory(bytesOf(Text.view())), STDIN_FILENO);
  }
  if (R.has(clang::options::OPT_Xoffload_linker))
    setenv(notes::LinksMachineCode, "1", /*overwrite=*/1);
}

CommandLine commandOf(const std::string &Program, const std::vector<std::string> &Arguments) {
  CommandLine Command = {Program};
  if (llvm::sys::commandLineFitsWithinSystemLimits(
          Program, llvm::to_vector_of<llvm::StringRef>(Arguments))) {
    Command.insert(Command.end(), Arguments.begin(), Arguments.end());
    return Command;
  }
  std::ostringstream Text;
  for (const std::string &Argument : Arguments)
    Text << std::quoted(Argument) << '\n';
  Command.push_back("@" + pathOf(fileInMemory(bytesOf(Text.view()))));
  return Command;
}

void become(CommandLine Command) {
  std::vector<char *> Argv;
  for (std::string &Word : Command)
    Argv.push_back(Word.data());
  Argv.push_back(nullptr);
  std::fflush(stdout);
  execv(Argv.front(), Argv.data());
  throw UsageError(fmt::format("cannot run {}: {}; install clang {} there, or rebuild Ferry",
                               Command.front(), std::strerror(errno), LLVM_VERSION_MAJOR));
}

} // namespace ferry::wrapper
