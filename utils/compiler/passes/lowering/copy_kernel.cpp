#include "utils/compiler/passes/lowering/copy_kernel.h"

#include "utils/compiler/passes/common/calls.h"
#include "utils/compiler/passes/common/exports.h"
#include "utils/compiler/passes/common/notes.h"

#include <ferry/compiler_abi.h>

using namespace llvm;

namespace ferry::passes {
namespace {

/// It only gathers its parameters in a struct, for the device runtime to do the work. The note is
/// a function of this file, so it shows what the GPU is.
void defineKernel(Module &M, const Function &Note) {
  constexpr unsigned Fields = sizeof(abi::SectionCopy) / sizeof(uint64_t);
  IRBuilder<> Builder(M.getContext());
  Type *Word = Builder.getInt64Ty();
  Function *Kernel = Function::Create(
      FunctionType::get(Builder.getVoidTy(), SmallVector<Type *>(Fields, Word), /*isVarArg=*/false),
      GlobalValue::WeakODRLinkage, abi::CopyKernel, M);
  Kernel->setCallingConv(M.getTargetTriple().isAMDGCN() ? CallingConv::AMDGPU_KERNEL
                                                        : CallingConv::PTX_Kernel);
  Kernel->setVisibility(GlobalValue::ProtectedVisibility);
  for (const StringRef Key : {"target-cpu", "target-features"})
    if (Note.hasFnAttribute(Key))
      Kernel->addFnAttr(Note.getFnAttribute(Key));

  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Kernel));
  Value *Copy = Builder.CreateAlloca(ArrayType::get(Word, Fields));
  for (Argument &Field : Kernel->args())
    Builder.CreateStore(&Field, Builder.CreateConstGEP1_32(Word, Copy, Field.getArgNo()));
  callRuntime(Builder, "__ferry_copy_units", Builder.getVoidTy(),
              Builder.CreateAddrSpaceCast(Copy, Builder.getPtrTy()));
  Builder.CreateRetVoid();
}

} // namespace

bool addCopyKernel(Module &M) {
  if (const Function *Note = M.getFunction(notes::CopiesSections)) {
    defineKernel(M, *Note);
    return takeNote(M, notes::CopiesSections);
  }
  GlobalVariable *Id = M.getNamedGlobal(notes::CopyKernelId);
  if (!Id || !Id->isDeclaration())
    return false;
  Id->setInitializer(Constant::getNullValue(Id->getValueType()));
  Id->setLinkage(GlobalValue::WeakAnyLinkage);
  Id->setVisibility(GlobalValue::HiddenVisibility);
  addEntry(*Id, abi::CopyKernel, abi::FerryEntryKind, abi::KernelEntry);
  return true;
}

} // namespace ferry::passes
