// The library's start-up and exports. Its copy of LLVM is private, so LLVM's options and handlers
// are not those of any LLVM that the program has.
#include "runtime/jit/compiler.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/PrettyStackTrace.h>

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>

#include <csetjmp>

#define FERRY_BACK_END(Name)                                                                       \
  extern "C" void LLVMInitialize##Name##TargetInfo(), LLVMInitialize##Name##Target(),              \
      LLVMInitialize##Name##TargetMC(), LLVMInitialize##Name##AsmPrinter();                        \
  static void start##Name() {                                                                      \
    LLVMInitialize##Name##TargetInfo();                                                            \
    LLVMInitialize##Name##Target();                                                                \
    LLVMInitialize##Name##TargetMC();                                                              \
    LLVMInitialize##Name##AsmPrinter();                                                            \
  }
FERRY_BACK_END(NVPTX)
FERRY_BACK_END(AMDGPU)
extern "C" void LLVMInitializeAMDGPUAsmParser();

// The linker sends LLVM's registrations of static destructors here, and they are dropped: an exit
// handler may be the first to need some code, and a thread may be compiling during exit.
extern "C" int __wrap___cxa_atexit(void (*)(void *), void *, void *) { return 0; }

namespace ferry::jit {
namespace {

struct Escape {
  std::jmp_buf To;
  std::string &Reason;
};
thread_local Escape *ThreadsEscape = nullptr;

/// A back end reports an instruction that the GPU lacks this way, and would then end the process.
/// The compilation's memory is lost, since it is in no state to be freed.
void escape(void *, const char *Reason, bool) {
  if (!ThreadsEscape)
    return;
  ThreadsEscape->Reason.assign(Reason, std::strcspn(Reason, "\n"));
  std::longjmp(ThreadsEscape->To, 1);
}

Outcome guarded(decltype(compile) Work, const Job &Wanted, std::string &Output) {
  const void *StackTraces = llvm::SavePrettyStackState();
  Escape Here{{}, Output};
  ThreadsEscape = &Here;
  volatile Outcome Result = Outcome::Unfit;
  if (setjmp(Here.To) == 0)
    Result = Work(Wanted, Output);
  ThreadsEscape = nullptr;
  llvm::RestorePrettyStackState(StackTraces);
  return Result;
}

/// A program's threads may have small stacks. A new thread would not do, since the caller may hold
/// the loader's lock.
Outcome onLargeStack(decltype(compile) Work, const Job &Wanted, std::string &Output) {
  namespace context = boost::context;
  constexpr size_t StackBytes = 16 << 20;
  Outcome Result = Outcome::Failed;
  try {
    context::fiber(std::allocator_arg, context::protected_fixedsize_stack(StackBytes),
                   [&](context::fiber &&Caller) {
                     Result = guarded(Work, Wanted, Output);
                     return std::move(Caller);
                   })
        .resume();
  } catch (const std::bad_alloc &) {
    Output = "the host is out of memory";
  }
  return Result;
}

Outcome answer(decltype(compile) Work, const Job &Wanted, Receiver Receive, void *Context) {
  // Not a constructor, which could run before those of LLVM's options.
  [[maybe_unused]] static const bool Started = [] {
    startNVPTX();
    startAMDGPU();
    LLVMInitializeAMDGPUAsmParser();
    llvm::install_fatal_error_handler(escape);
    // NVIDIA's back end crashes on a conversion between 128-bit integers and floating point.
    const char *Options[] = {"ferry", "-expand-fp-convert-bits=64"};
    return llvm::cl::ParseCommandLineOptions(std::size(Options), Options);
  }();
  std::string Output;
  const Outcome Result = onLargeStack(Work, Wanted, Output);
  Receive(Context, Output.data(), Output.size());
  return Result;
}

} // namespace

Outcome ferry_jit_compile_1(const Job *Wanted, Receiver Receive, void *Context) {
  return answer(compile, *Wanted, Receive, Context);
}

Outcome ferry_jit_kernels_1(const Job *Wanted, Receiver Receive, void *Context) {
  return answer(listKernels, *Wanted, Receive, Context);
}

} // namespace ferry::jit
