#include "utils/compiler/fortran/hooks.h"

#include "support/imports.h"
#include "utils/compiler/fortran/pipeline.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <mlir/Dialect/OpenMP/OpenMPDialect.h>

namespace ferry::fortran {
namespace {

using Handler = mlir::DiagnosticEngine::HandlerTy;

void (*Pending)() = nullptr;
/// Flang reports some errors while it lowers, and then builds a wrong program.
bool HasLoweringError = false;

/// Flang's first call of it comes just before it lowers the program.
uint64_t registerHandler(mlir::DiagnosticEngine &Engine, Handler Report) {
  if (Pending)
    std::exchange(Pending, nullptr)();
  return Engine.registerHandler(
      Handler([Report = std::move(Report)](mlir::Diagnostic &Said) mutable {
        HasLoweringError |= Said.getSeverity() == mlir::DiagnosticSeverity::Error;
        return Report(Said);
      }));
}

/// Flang refuses the reductions on a GPU that reductions.h sees to, so it is not told of the GPU.
bool isGpu(mlir::omp::OffloadModuleInterface &Module) {
  std::array<void *, 8> Callers{};
  backtrace(Callers.data(), Callers.size());
  return Module.getIsGPU() && llvm::none_of(Callers, [](void *Address) {
           Dl_info Found;
           return dladdr(Address, &Found) && Found.dli_sname &&
                  llvm::StringRef(Found.dli_sname).contains("ReductionProcessor");
         });
}

mlir::LogicalResult runPasses(mlir::PassManager &Passes, mlir::Operation *Root) {
  return HasLoweringError ? mlir::failure() : runWithMending(Passes, Root);
}

} // namespace

void hookIntoFlang(const void *InFlang, void (*BeforeLowering)()) {
  Pending = BeforeLowering;
  const std::array<Redirection, 3> Calls{{
      {"_ZN4mlir3omp22OffloadModuleInterface8getIsGPUEv", isGpu},
      {"_ZN4mlir11PassManager3runEPNS_9OperationE", runPasses},
      {"_ZN4mlir16DiagnosticEngine15registerHandlerEN4llvm15unique_functionIFNS1_"
       "13LogicalResultERNS_10DiagnosticEEEE",
       registerHandler},
  }};
  if (const Error Failure = redirectImports(InFlang, Calls))
    llvm::report_fatal_error(llvm::StringRef(Failure.message()), /*gen_crash_diag=*/false);
}

} // namespace ferry::fortran
