// Rewrites the functions of a GPU module into host code that calls the engine's services.
#pragma once

#include "utils/simulator/engine/counts.h"
#include "utils/simulator/engine/dialect.h"

#include <llvm/ADT/DenseMap.h>

#include <deque>
#include <set>

namespace ferry::sim {

// NVIDIA and AMD number these alike.
inline constexpr unsigned GlobalAddressSpace = 1, SharedAddressSpace = 3, ConstantAddressSpace = 4,
                          LocalAddressSpace = 5;
/// Pointers in this address space are real ones that the engine passed in, and are not checked.
inline constexpr unsigned TrustedAddressSpace = 200;

/// Owns what the generated code points at, so it must outlive that code.
struct SiteTable {
  std::deque<Site> Sites;
  std::deque<CountPoint> CountPoints;
  std::set<std::string, std::less<>> Strings;
  /// By DILocation, or else by function.
  llvm::DenseMap<const void *, uint32_t> Places;

  std::string_view intern(std::string_view Text) {
    auto Found = Strings.find(Text);
    return Found != Strings.end() ? *Found : *Strings.emplace(Text).first;
  }
};

class CountPlanner;
class StepPlanner;
struct SharedLayout;

/// Shared variables must be direct operands of instructions, not parts of constant expressions.
/// \p Planner is null if lanes run independently, and \p Counter unless counting is on.
void lowerFunction(llvm::Function &F, const Dialect &Vendor, const SharedLayout &Shared,
                   StepPlanner *Planner, CountPlanner *Counter, SiteTable &Sites);

} // namespace ferry::sim
