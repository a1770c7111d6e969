// Which findings the user wants, and where. docs/checking.md describes each setting.
#pragma once

#include "utils/simulator/common/finding.h"

#include <ferry/error.h>

namespace ferry::sim {

/// FERRY_CHECK. With Strict, a warning also fails the run.
enum class CheckLevel : uint8_t { Off, On, Strict };

struct CheckChoices {
  static Expected<CheckChoices> fromEnvironment();

  /// Whether its check is on, and its kernel among those chosen.
  bool covers(const Finding &Found) const;
  bool suppresses(const Finding &Found) const;

  struct Suppression {
    /// A bit for each Check.
    unsigned Kinds;
    std::string Pattern;
  };

  CheckLevel Level = CheckLevel::Off;
  bool HaltsOnError = false;
  /// A bit for each Check.
  unsigned Kinds = ~0U;
  /// Patterns. Without any, every kernel is chosen.
  std::vector<std::string> Kernels;
  std::vector<Suppression> Suppressions;
  std::string SarifFile;
};

} // namespace ferry::sim
