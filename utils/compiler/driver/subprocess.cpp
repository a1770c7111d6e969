#include "utils/compiler/driver/subprocess.h"

#include <array>
#include <cstdio>

namespace ferry::wrapper {

std::optional<std::string> outputOf(const std::vector<std::string> &Command) {
  std::string Line;
  for (const std::string &Word : Command) {
    Line += " '";
    for (const char Each : Word)
      Line += Each == '\'' ? R"('\'')" : std::string(1, Each);
    Line += '\'';
  }
  // NOLINTNEXTLINE(bugprone-command-processor): every word is quoted.
  FILE *Pipe = popen(Line.c_str(), "r");
  if (!Pipe)
    return std::nullopt;
  std::string Output;
  std::array<char, 4096> Chunk;
  while (const size_t Bytes = std::fread(Chunk.data(), 1, Chunk.size(), Pipe))
    Output.append(Chunk.data(), Bytes);
  return pclose(Pipe) == 0 ? std::optional(Output) : std::nullopt;
}

} // namespace ferry::wrapper
