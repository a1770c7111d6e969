// Where in memory the iterations of a loop go.
#pragma once

#include "utils/compiler/passes/kernels/strided_loop.h"

namespace ferry::passes {

/// How far \p V moves from one iteration to the next, mostly. Nothing if that is not a constant.
std::optional<int64_t> strideOf(const llvm::Value &V, const CountedLoop &Loop);

/// Whether \p Address is certain to be another in each iteration.
bool neverRepeats(const llvm::Value &Address, const CountedLoop &Loop);

/// How many bytes the accesses in \p Body would fetch for a lane, if the lanes had neighbouring
/// iterations of \p Loop.
uint64_t trafficOf(const llvm::Loop &Body, const CountedLoop &Loop);

/// A store, and an access of another iteration through the same base that may overlap it.
struct Meeting {
  llvm::Instruction *Store, *Other;
  /// How many iterations later the store comes, at least; negative if it comes earlier. Nothing if
  /// that is not a constant.
  std::optional<int64_t> Distance;
};

/// `simd` allows these if they point forward in the text. \p IsPrivate tells the objects of which
/// each lane has its own.
llvm::SmallVector<Meeting> meetingsIn(const CountedLoop &Loop,
                                      llvm::FunctionAnalysisManager &Analyses,
                                      llvm::function_ref<bool(const llvm::Value &)> IsPrivate);

} // namespace ferry::passes
