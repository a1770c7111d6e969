#include "utils/compiler/passes/kernels/steps.h"

#include "utils/compiler/passes/common/notes.h"
#include "utils/compiler/passes/common/parallel_calls.h"
#include "utils/compiler/passes/kernels/flang_indices.h"
#include "utils/compiler/passes/kernels/team_variables.h"

#include <ferry/device_abi.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace ferry::passes {
namespace {

/// In instructions. Inlining a call in sequential code lets all threads repeat what has no effect.
constexpr unsigned LargestInRegion = 200, LargestInSequence = 2000;
/// Past these, a kernel takes in only what holds OpenMP, and then nothing.
constexpr unsigned UsualGrowth = 20'000, MostGrowth = 200'000;

/// The functions whose inlining has brought a call in, innermost first.
struct Origin {
  const Function *Callee;
  const Origin *Outer;
};

struct Site {
  WeakVH Call;
  Scope *In;
  const Origin *From;
};

/// The inliner saves and restores the stack around flang's variables, which are not in an entry
/// block.
void settleStack(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Variable = dyn_cast<AllocaInst>(&I);
        Variable && !Variable->isStaticAlloca() && !Variable->isArrayAllocation())
      Variable->moveBefore(F.getEntryBlock().begin());
  dropStackMarks(F);
}

class Inliner {
public:
  explicit Inliner(Draft &Kernel) : Kernel(Kernel) {}

  void run() {
    for (CallInst *Call : callsIn(Kernel.F, ""))
      Pending.push_back({Call, &Kernel.team(), nullptr});
    work();
    settleStack(Kernel.F);
    // What is on the stack now is the sequential code's.
    Kernel.simplify();
    // Around a combined construct clang has only code of its own, made for every thread to run.
    if (!(Kernel.Settings.get(Environment::Mode) & abi::Generic) && !Regions.empty())
      Kernel.team().By = Runner::Threads;
    else
      pinVariables(Kernel);
    while (!Regions.empty() && !Kernel.Refused) {
      if (const Site Next = Regions.pop_back_val(); Next.Call)
        openRegion(Next);
      work();
    }
    settleStack(Kernel.F);
  }

private:
  void work() {
    while (!Pending.empty()) {
      const Site Next = Pending.pop_back_val();
      auto *Call = cast_or_null<CallInst>(Next.Call);
      const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (!Callee)
        continue;
      const StringRef Name = Callee->getName();
      if (Name == StartRegion)
        Regions.push_back(Next);
      else if (Name == "__kmpc_target_init")
        replaceCall(*Call, Constant::getAllOnesValue(Call->getType()));
      else if (Name == "__kmpc_global_thread_num")
        replaceCall(*Call, Constant::getNullValue(Call->getType()));
      else if (Name == notes::LoopTraitsCall)
        Kernel.LoopTraits |= cast<ConstantInt>(Call->getArgOperand(0))->getZExtValue();
      else if (isOpenMpRuntime(*Callee) && Name.contains("_static_loop_"))
        openFlangLoop(Next);
      else if (isWorthInlining(*Call, Next))
        takeIn(*Call, Next);
    }
  }

  bool isWorthInlining(const CallInst &Call, const Site &At) const {
    const Function &Callee = *Call.getCalledFunction();
    // Clang keeps the body of `ordered simd` out of line, and that must stay visible.
    if (Callee.isDeclaration() || isOpenMpRuntime(Callee) ||
        Kernel.Reaches.OwnState.contains(const_cast<Function *>(&Callee)) || Growth > MostGrowth ||
        Callee.getName().starts_with("__captured_stmt"))
      return false;
    if (Kernel.Reaches.OpenMp.from(Callee) || Callee.hasFnAttribute(Attribute::AlwaysInline))
      return true;
    return !Call.isNoInline() && Growth < UsualGrowth &&
           Callee.getInstructionCount() <= (At.In->Level ? LargestInRegion : LargestInSequence);
  }

  /// Returns whether it could.
  bool takeIn(CallInst &Call, const Site &At) {
    Function &Callee = *Call.getCalledFunction();
    if (Callee.isVarArg() || Callee.hasFnAttribute(Attribute::ReturnsTwice))
      return false;
    for (const Origin *Each = At.From; Each; Each = Each->Outer)
      if (Each->Callee == &Callee)
        return false;
    // Under -g clang declares each of these to be the only pointer to its object, which it is not.
    if (Callee.getName().ends_with("_debug__"))
      for (Argument &Each : Callee.args())
        Each.removeAttr(Attribute::NoAlias);
    InlineFunctionInfo Inlined;
    if (!InlineFunction(Call, Inlined, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/true)
             .isSuccess())
      return false;
    Growth += Callee.getInstructionCount();
    const Origin &From = Origins.emplace_back(&Callee, At.From);
    for (CallBase *Inner : Inlined.InlinedCallSites)
      if (isa<CallInst>(Inner))
        Pending.push_back({Inner, At.In, &From});
    return true;
  }

  void openRegion(const Site &At) {
    auto &Call = *cast<CallInst>(At.Call);
    auto *Body = dyn_cast<Function>(Call.getArgOperand(RegionArgument::Body));
    if (!Body)
      return Kernel.refuse(Call, "the body of a parallel region is not known");
    Scope &Region = Kernel.addRegion(*At.In);
    IRBuilder<> Builder(&Call);
    Value *Asked = Call.getArgOperand(RegionArgument::NumThreads);
    Asked = Builder.CreateSelect(Builder.CreateICmpSGT(Asked, Builder.getInt32(0)), Asked,
                                 Builder.getInt32(AllThreads));
    Asked =
        Builder.CreateSelect(Builder.CreateIsNotNull(Call.getArgOperand(RegionArgument::Condition)),
                             Asked, Builder.getInt32(1));
    Region.Start = Draft::call(Builder, markers::Start, Builder.getInt32Ty(), Asked);
    Value *IsMember = Region.Level > 1
                          ? Builder.getTrue()
                          : Builder.CreateICmpULT(Draft::threadId(Builder), Region.Start);
    branchIf(Builder, IsMember);
    Region.Entry = Builder.GetInsertBlock();
    Kernel.enter(*Builder.GetInsertBlock(), Region);
    Kernel.enter(*Call.getParent(), *At.In);

    // The first two parameters point at thread numbers, for which zero will do.
    Value *Zero = addLocal(Kernel.F, Builder.getInt32Ty());
    Builder.CreateStore(Builder.getInt32(0), Zero);
    SmallVector<Value *> Arguments{Zero, Zero};
    loadCaptures(Builder, *Body, Call.getArgOperand(RegionArgument::Captures), Arguments);
    CallInst *Run = Builder.CreateCall(Body, Arguments);
    Region.End = Draft::call(Builder, markers::End, Builder.getVoidTy());
    Call.eraseFromParent();
    if (!takeIn(*Run, {Run, &Region, At.From}) && Region.Level == 1)
      Kernel.refuse(*Run, "a parallel region starts itself again");
  }

  /// Flang outlines a loop's body, and leaves the iterating to the runtime.
  void openFlangLoop(const Site &At) {
    enum : uint8_t { Ident, BodyArgument, Captures, Iterations };
    auto &Call = *cast<CallInst>(At.Call);
    const StringRef Name = Call.getCalledFunction()->getName();
    const Workers Among = Name.contains("distribute_for") ? Workers::ThreadsOfAllTeams
                          : Name.contains("distribute")   ? Workers::Teams
                                                          : Workers::Threads;
    // The chunk sizes come just before the last argument.
    for (unsigned Last = Call.arg_size() - 2, I = Last - (Among == Workers::ThreadsOfAllTeams);
         I <= Last; ++I)
      if (const auto *Chunk = dyn_cast<Constant>(Call.getArgOperand(I));
          !Chunk || !Chunk->isNullValue())
        return Kernel.refuse(Call, "a Fortran loop has a schedule with chunks");
    BasicBlock *Before = Call.getParent();
    BasicBlock *After = SplitBlock(Before, &Call);
    BasicBlock *Header = BasicBlock::Create(Call.getContext(), "", &Kernel.F, After);
    BasicBlock *Body = BasicBlock::Create(Call.getContext(), "", &Kernel.F, After);
    Before->getTerminator()->setSuccessor(0, Header);

    IRBuilder<> Builder(&Call);
    // Flang leaves the barrier at the end of `do` to the runtime.
    if (Among == Workers::Threads)
      callRuntime(Builder, "__kmpc_barrier", Builder.getVoidTy(),
                  {Call.getArgOperand(Ident), Builder.getInt32(0)});
    Builder.SetInsertPoint(Header);
    Value *Trips = Call.getArgOperand(Iterations);
    PHINode *Index = Builder.CreatePHI(Trips->getType(), 2);
    Builder.CreateCondBr(Draft::call(Builder, markers::Loop, Builder.getInt1Ty(),
                                     {Builder.getInt8(uint8_t(Among)), Index, Trips}),
                         Body, After);
    Builder.SetInsertPoint(Body);
    auto *Outlined = cast<Function>(Call.getArgOperand(BodyArgument));
    markIndicesExact(*Outlined->getArg(0), *Trips);
    CallInst *Run = Builder.CreateCall(Outlined, {Index, Call.getArgOperand(Captures)});
    Index->addIncoming(ConstantInt::get(Index->getType(), 0), Before);
    Index->addIncoming(Builder.CreateAdd(Index, ConstantInt::get(Index->getType(), 1)), Body);
    Builder.CreateBr(Header);
    Call.eraseFromParent();
    takeIn(*Run, At);
  }

  Draft &Kernel;
  SmallVector<Site> Pending, Regions;
  std::deque<Origin> Origins;
  unsigned Growth = 0;
};

} // namespace

void inlineConstructs(Draft &Kernel) { Inliner(Kernel).run(); }

} // namespace ferry::passes
