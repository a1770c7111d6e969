#include "utils/compiler/passes/kernels/draft.h"

#include <ferry/device_abi.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/InstSimplifyPass.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace ferry::passes {
namespace {

constexpr StringRef RoleAttribute = "ferry-role", ScratchAttribute = "ferry-scratch";

template <typename Pass> void run(Pass Next, Function &F, FunctionAnalysisManager &Analyses) {
  Analyses.invalidate(F, PreservedAnalyses::none());
  Next.run(F, Analyses);
}

} // namespace

Role roleOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || !Call->hasFnAttr(RoleAttribute))
    return Role::None;
  return Role(Call->getFnAttr(RoleAttribute).getValueAsString().front() - '0');
}

CallInst *giveRole(CallInst *Call, Role Given) {
  Call->addFnAttr(Attribute::get(Call->getContext(), RoleAttribute, std::to_string(int(Given))));
  return Call;
}

Draft::Draft(Function &F, Function &Original, const Reach &Reaches,
             FunctionAnalysisManager &Analyses)
    : F(F), Settings(Original), Reaches(Reaches), Analyses(Analyses),
      BlockLimit(Settings.blockLimit()) {}

void Draft::refuse(const Instruction &Cause, const Twine &Reason) {
  if (!Refused)
    Refused = Remark{Reason.str(), Cause.getDebugLoc()};
}

void Draft::findScopes() {
  Found = {{&F.getEntryBlock(), &team()}};
  for (BasicBlock *Block : ReversePostOrderTraversal(&F)) {
    if (Scope *Entered = Entries.lookup(Block))
      Found[Block] = Entered;
    Scope *Own = Found.at(Block);
    for (const BasicBlock *Next : successors(Block))
      Found.try_emplace(Next, Own);
  }
  for (const BasicBlock &Unreachable : F)
    Found.try_emplace(&Unreachable, &team());
}

Scope &Draft::addRegion(const Scope &Around) {
  Scope &Region = Scopes.emplace_back();
  Region.By = Runner::Threads;
  Region.Level = Around.Level + 1;
  Region.Outermost = Around.Outermost ? Around.Outermost : &Region;
  return Region;
}

Scope &Draft::addLeader(const Scope &Around) {
  Scope &Leader = Scopes.emplace_back();
  Leader.By = Runner::Leader;
  Leader.Level = Around.Level;
  Leader.Outermost = Around.Outermost;
  return Leader;
}

void Draft::widenForLanes() {
  if (BlockLimit == 1 && !F.hasFnAttribute(WarpPerThread) && !AsksLimit &&
      none_of(regions(), [](Scope *Each) { return Each->IsParallel; }))
    BlockLimit = abi::UsualTeamSize;
}

SmallVector<Scope *> Draft::regions() {
  SmallVector<Scope *> Outermost;
  for (Scope &Each : Scopes)
    if (Each.Level == 1 && Each.Start)
      Outermost.push_back(&Each);
  return Outermost;
}

void Draft::simplify() {
  removeUnreachableBlocks(F);
  run(SROAPass(SROAOptions::PreserveCFG), F, Analyses);
  // Folding a branch can make a phi constant, and with it the next branch.
  do
    run(InstSimplifyPass(), F, Analyses);
  while (removeUnreachableBlocks(F));
  run(ADCEPass(), F, Analyses);
  removeUnreachableBlocks(F);
  findScopes();
}

void Draft::mergeDuplicates() {
  run(EarlyCSEPass(/*UseMemorySSA=*/true), F, Analyses);
  simplify();
}

CallInst *Draft::call(IRBuilder<> &Builder, StringRef Name, Type *Result,
                      ArrayRef<Value *> Arguments) {
  return giveRole(callRuntime(Builder, Name, Result, Arguments), Role::Plain);
}

CallInst *Draft::ask(IRBuilder<> &Builder, StringRef Name, ArrayRef<Value *> Arguments) {
  CallInst *Call = call(Builder, Name, Builder.getInt32Ty(), Arguments);
  Call->setDoesNotAccessMemory();
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::WillReturn);
  return Call;
}

std::pair<Value *, Value *> Draft::placeIn(const Scope &In, IRBuilder<> &Builder) {
  if (In.Level != 1)
    return {Builder.getInt32(0), Builder.getInt32(1)};
  return {threadId(Builder), In.IsWhole ? threads(Builder) : &*In.Start};
}

Constant *Draft::addScratch(Type *Stored) {
  SharedBytes += F.getDataLayout().getTypeAllocSize(Stored);
  return addSharedVariable(*F.getParent(), Stored, F.getDataLayout().getPrefTypeAlign(Stored),
                           /*IsScratch=*/true);
}

bool isScratch(const Value &Object) {
  const auto *Variable = dyn_cast<GlobalVariable>(&Object);
  return Variable && Variable->hasAttribute(ScratchAttribute);
}

Constant *addSharedVariable(Module &M, Type *Stored, Align Alignment, bool IsScratch) {
  auto *Variable = new GlobalVariable(M, Stored, /*isConstant=*/false, GlobalValue::InternalLinkage,
                                      PoisonValue::get(Stored), "team_variable", nullptr,
                                      GlobalValue::NotThreadLocal, NVPTXAS::ADDRESS_SPACE_SHARED);
  Variable->setAlignment(Alignment);
  if (IsScratch)
    Variable->addAttribute(ScratchAttribute);
  return ConstantExpr::getAddrSpaceCast(Variable, PointerType::getUnqual(M.getContext()));
}

void branchIf(IRBuilder<> &Builder, Value *Condition) {
  Builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(Condition, Builder.GetInsertPoint(), /*Unreachable=*/false));
}

void replaceCall(CallInst &Call, Value *Result) {
  if (!Call.use_empty())
    Call.replaceAllUsesWith(Result);
  Call.eraseFromParent();
}

} // namespace ferry::passes
