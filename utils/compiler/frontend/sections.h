// List items that clang cannot describe to the runtime: strided and non-contiguous sections, and
// items with an iterator.
#pragma once

#include "utils/compiler/frontend/clauses.h"

namespace ferry::frontend {

/// Where the clause stands.
struct SectionSite {
  /// Bits of abi::SectionListFlags.
  uint64_t Flags = 0;
  bool InMapper = false;
};

struct DescribedSections {
  /// An item for each list of sections; see ferry/compiler_abi.h.
  ItemClause Lists;
  /// Whether the runtime can use the kernel that copies them.
  bool MayBeStrided = false;
};

/// Makes code that describes such items of \p Clause as the program runs. Those that clang gets
/// wrong only for some bounds stay in the clause, and the others leave it.
DescribedSections describeSections(const Builder &B, ItemClause &Clause, const SectionSite &Site);

} // namespace ferry::frontend
