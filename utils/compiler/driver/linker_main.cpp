// Stands in front of clang's linker wrapper, so that every way to link reaches it.
#include "utils/compiler/driver/archives.h"
#include "utils/compiler/driver/older_objects.h"
#include "utils/compiler/driver/running.h"

#include <fmt/format.h>

using namespace ferry::wrapper;

int main(int Argc, char **Argv) {
  try {
    std::vector<std::string> Words = expandResponseFiles({Argv + 1, Argv + Argc});
    for (const std::string &Word : Words)
      if (Word.ends_with(".o"))
        refuseOlderObjects(Word);
    mendArchives(Words);
    become(commandOf(FERRY_LLVM_BIN "/clang-linker-wrapper", Words));
  } catch (const std::exception &Error) {
    fmt::print(stderr, "ferry: error: {}\n", Error.what());
    return 1;
  }
}
