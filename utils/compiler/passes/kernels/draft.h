// A kernel while it is being lowered.
//
// All threads of a team run the whole of a lowered kernel. Each block of its code has a *scope*,
// which says for whom it runs. Until the last step, calls of functions named `ferry.*` stand for
// what is not settled yet.
#pragma once

#include "utils/compiler/passes/common/environment.h"
#include "utils/compiler/passes/common/locals.h"
#include "utils/compiler/passes/common/remarks.h"
#include "utils/compiler/passes/kernels/reach.h"

#include <ferry/compiler_abi.h>

#include <deque>
#include <llvm/IR/PassManager.h>
#include <llvm/IR/ValueMap.h>

namespace ferry::passes {

enum class Runner : uint8_t {
  /// Sequential code. Every thread repeats it with the same values, and one makes its effects.
  Team,
  /// Each thread runs it for itself: a parallel region's body, or a loop that is dealt to the
  /// lanes.
  /// So is the code outside them in a kernel that is all one combined construct.
  Threads,
  /// Code that only thread 0 gets to.
  Leader,
};

struct Scope {
  Runner By = Runner::Team;
  /// The number of regions around the code.
  unsigned Level = 0;
  /// The outermost of them.
  Scope *Outermost = nullptr;
  /// Of a region: markers::Start and markers::End. Null where they cannot be reached.
  llvm::WeakVH Start, End;
  /// Its first block.
  llvm::WeakVH Entry;
  /// Of an outermost region: all of the team's threads take part.
  bool IsWhole = true;
  /// It is a `parallel` construct, and not a loop on the lanes.
  bool IsParallel = true;
};

namespace markers {
/// Comes before a region. It takes the threads that are asked for, and gives the region's size.
inline constexpr llvm::StringRef Start = "ferry.start";
inline constexpr llvm::StringRef End = "ferry.end";
/// Keeps a team's variable in memory, until it is known whether each thread can have a copy.
inline constexpr llvm::StringRef Pin = "ferry.pin";
/// The number of threads that run the kernel.
inline constexpr llvm::StringRef Threads = "ferry.threads";
/// A barrier of the program's, in a region of all threads. It takes their number, and whether it
/// is explicit.
inline constexpr llvm::StringRef Barrier = "__ferry_region_barrier";
/// One that the lowering has added.
inline constexpr llvm::StringRef TeamBarrier = "__ferry_team_barrier";
inline constexpr llvm::StringRef KeepTogether = "__ferry_keep_together";
/// The condition of one of flang's loops. It takes a Workers, the index and the iteration count.
inline constexpr llvm::StringRef Loop = "ferry.loop";
} // namespace markers

/// What a region asks for when it has no num_threads clause.
inline constexpr uint32_t AllThreads = INT32_MAX;

/// Among whom a loop's iterations are dealt.
enum class Workers : uint8_t { Teams, Threads, ThreadsOfAllTeams };

/// What a call that the lowering has made does. Every thread makes such a call, but for a Fold.
enum class Role : uint8_t { None, Plain, Barrier, Publish, Fold };
Role roleOf(const llvm::Instruction &I);
llvm::CallInst *giveRole(llvm::CallInst *Call, Role Given);

class Draft {
public:
  /// \p F is a copy of \p Original.
  Draft(llvm::Function &F, llvm::Function &Original, const Reach &Reaches,
        llvm::FunctionAnalysisManager &Analyses);

  /// Leaves the kernel on the general runtime. No further step runs.
  void refuse(const llvm::Instruction &Cause, const llvm::Twine &Reason);

  /// Has \p Entry and what follows it in \p Given, until another scope is entered.
  void enter(llvm::BasicBlock &Entry, Scope &Given) { Entries[&Entry] = &Given; }
  /// Call it before scopeOf(), whenever blocks have been added.
  void findScopes();
  Scope &scopeOf(const llvm::BasicBlock &Block) const { return *Found.at(&Block); }
  Scope &scopeOf(const llvm::Instruction &I) const { return scopeOf(*I.getParent()); }
  Scope &team() { return Scopes.front(); }
  Scope &addRegion(const Scope &Around);
  /// For the code that only thread 0 of \p Around gets to.
  Scope &addLeader(const Scope &Around);
  /// The outermost regions that can be reached.
  llvm::SmallVector<Scope *> regions();

  /// Whether several threads repeat the sequential code.
  bool repeatsCode() { return team().By == Runner::Team && !regions().empty(); }
  /// One thread of each team runs all of the kernel.
  bool isSerial() { return team().By == Runner::Team && regions().empty(); }
  /// Gives a kernel that clang has capped at one thread a block of lanes.
  void widenForLanes();

  /// Moves variables to registers and folds constants. It merges no blocks, so scopes stay valid.
  void simplify();
  /// Merges equal computations too.
  void mergeDuplicates();
  /// Computed afresh.
  template <typename Analysis> auto &analyze() {
    Analyses.invalidate(F, llvm::PreservedAnalyses::none());
    return Analyses.getResult<Analysis>(F);
  }

  /// Calls a marker or a function of the device runtime, on every thread.
  static llvm::CallInst *call(llvm::IRBuilder<> &Builder, llvm::StringRef Name, llvm::Type *Result,
                              llvm::ArrayRef<llvm::Value *> Arguments = {});
  /// The same for one that gives a 32-bit number, and touches no memory.
  static llvm::CallInst *ask(llvm::IRBuilder<> &Builder, llvm::StringRef Name,
                             llvm::ArrayRef<llvm::Value *> Arguments = {});
  /// For all threads of the team.
  static llvm::CallInst *barrier(llvm::IRBuilder<> &Builder) {
    return giveRole(call(Builder, markers::TeamBarrier, Builder.getVoidTy()), Role::Barrier);
  }
  static llvm::Value *threadId(llvm::IRBuilder<> &Builder) {
    return ask(Builder, "__ferry_thread_id");
  }
  static llvm::Value *threads(llvm::IRBuilder<> &Builder) { return ask(Builder, markers::Threads); }
  /// A thread's number in the innermost region of \p In, and that region's size.
  static std::pair<llvm::Value *, llvm::Value *> placeIn(const Scope &In,
                                                         llvm::IRBuilder<> &Builder);

  /// The generic address of new shared memory that the program cannot name.
  llvm::Constant *addScratch(llvm::Type *Stored);

  llvm::Function &F;
  Environment Settings;
  const Reach &Reaches;
  llvm::FunctionAnalysisManager &Analyses;
  std::deque<Scope> Scopes{1};
  std::optional<Remark> Refused;
  /// Of the loops that stay on one lane.
  llvm::SmallVector<Remark> Remarks;

  /// The largest block that the kernel may get.
  int64_t BlockLimit;
  /// The front end's traits of all the kernel's loops; see notes.h.
  uint64_t LoopTraits = 0;
  /// Each thread holds a part of the teams reduction, and not only thread 0.
  bool AllHoldParts = false;
  /// A loop is dealt to the threads of all teams.
  bool HasFlatLoop = false;
  /// Each such loop has a short body.
  bool IsLight = true;
  /// The kernel asks how many threads it may have.
  bool AsksLimit = false;
  /// It still calls the general runtime, and so keeps that runtime's state.
  bool NeedsState = false;
  /// The size of a teams reduction's record, or zero.
  uint64_t RecordBytes = 0;
  uint64_t SharedBytes = 0;
  /// Set by the last step.
  abi::KernelShape Shape{};

private:
  llvm::ValueMap<llvm::BasicBlock *, Scope *> Entries;
  llvm::DenseMap<const llvm::BasicBlock *, Scope *> Found;
};

/// Whether \p Object is shared memory to which no unknown pointer can lead.
bool isScratch(const llvm::Value &Object);
/// The generic address of a new variable in shared memory.
llvm::Constant *addSharedVariable(llvm::Module &M, llvm::Type *Stored, llvm::Align Alignment,
                                  bool IsScratch);
/// Has \p Builder go on in a new block, which runs if \p Condition holds.
void branchIf(llvm::IRBuilder<> &Builder, llvm::Value *Condition);
/// Gives the uses of \p Call to \p Result, which is null if there are none, and deletes it.
void replaceCall(llvm::CallInst &Call, llvm::Value *Result = nullptr);

} // namespace ferry::passes
