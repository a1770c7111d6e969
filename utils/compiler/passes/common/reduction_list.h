// The variables and callbacks that clang hands to the runtime for one construct's reductions.
#pragma once

#include <llvm/IR/Instructions.h>

namespace ferry::passes {

inline constexpr llvm::StringRef ReduceInRegion = "__kmpc_nvptx_parallel_reduce_nowait_v2",
                                 ReduceOverTeams = "__kmpc_nvptx_teams_reduce_nowait_v2";

struct ReductionList {
  /// Nothing unless \p Call has the usual form.
  static std::optional<ReductionList> of(llvm::CallInst &Call);

  struct Item {
    /// Puts Private in the list.
    llvm::StoreInst *Listing;
    llvm::Value *Private;
    /// Where the shuffle callback puts another lane's value. If the item's length is not a
    /// constant, this holds a single element.
    llvm::AllocaInst *Fetched;

    uint64_t fetchedBytes() const;
    /// The most that the combiner may rely on.
    llvm::Align alignment() const;
  };

  bool isOverTeams() const { return !RecordAccess.empty(); }
  /// How many records a reduction over teams needs at least.
  llvm::ConstantInt *recordCount() const;
  /// Has the kernel ask the host for records of \p Bytes each.
  void requestRecords(uint64_t Bytes) const;

  llvm::CallInst *Call;
  llvm::SmallVector<Item> Items;
  /// It takes two lists, and combines the second's variables into the first's.
  llvm::Function *Combine;
  llvm::Function *Shuffle, *GatherWarps;
  /// The callbacks that read and write a team's record.
  llvm::SmallVector<llvm::Function *> RecordAccess;
};

/// None if flang made \p F. It stops the build at a reduction of another form.
llvm::SmallVector<ReductionList, 1> reductionsIn(llvm::Function &F);

} // namespace ferry::passes
