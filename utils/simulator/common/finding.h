// One thing that the checker has found.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace ferry::sim {

enum class Check : uint8_t { Memory, Unwritten, Race, Barrier, LostData, Leak, Other };
/// As users write them. Other cannot be turned off.
inline constexpr std::array<std::string_view, 7> CheckNames{
    "memory", "unwritten", "race", "barrier", "lost-data", "leak", "other"};

struct Frame {
  std::string Function;
  /// The file may be relative to the folder. The line is zero without -g.
  std::string Folder = {}, File = {};
  uint32_t Line = 0;

  auto operator<=>(const Frame &) const = default;
};

struct CallStack {
  /// Empty for a finding's first.
  std::string Title;
  /// The innermost first.
  std::vector<Frame> Frames;
};

struct Finding {
  enum Severity : uint8_t { Warning, Error, Fatal };

  Check Kind;
  Severity Grade;
  std::string Text;
  /// Its symbol, if a kernel is at fault.
  std::string Kernel = {};
  std::vector<CallStack> Stacks = {};
};

} // namespace ferry::sim
