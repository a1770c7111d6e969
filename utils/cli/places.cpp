#include "utils/cli/places.h"

#include "support/parse.h"

#include <cstdlib>
#include <filesystem>
#include <unistd.h>

namespace ferry::cli {

namespace fs = std::filesystem;

std::string libraryFolder() {
  std::error_code Unreadable;
  return fs::read_symlink("/proc/self/exe", Unreadable).parent_path().parent_path() / "lib";
}

std::string ownRuntime() { return libraryFolder() + "/libomptarget.so"; }

bool isOwnRuntime(const std::string &File) {
  std::error_code Unreadable;
  return fs::equivalent(File, ownRuntime(), Unreadable);
}

std::string locate(const std::string &Program) {
  const char *Path = std::getenv("PATH");
  if (Program.find('/') == std::string::npos && Path)
    for (std::string_view Folder : split(Path, ':'))
      if (fs::path Candidate = fs::path(Folder) / Program; access(Candidate.c_str(), X_OK) == 0)
        return Candidate;
  return Program;
}

} // namespace ferry::cli
