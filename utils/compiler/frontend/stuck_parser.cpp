#include "utils/compiler/frontend/stuck_parser.h"

#include <clang/Basic/DiagnosticParse.h>
#include <clang/Frontend/ChainedDiagnosticConsumer.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Signals.h>

using namespace clang;

namespace ferry::frontend {
namespace {

class Watcher final : public DiagnosticConsumer {
  void HandleDiagnostic(DiagnosticsEngine::Level, const Diagnostic &Report) override {
    if (Report.getID() != diag::err_omp_unexpected_clause)
      return;
    if (std::exchange(Last, Report.getLocation()) == Report.getLocation()) {
      llvm::sys::RunInterruptHandlers(); // They remove the unfinished output.
      llvm::sys::Process::Exit(1);
    }
  }

  SourceLocation Last;
};

} // namespace

void stopStuckParser(DiagnosticsEngine &Diagnostics) {
  DiagnosticConsumer *Printer = Diagnostics.getClient();
  std::unique_ptr<DiagnosticConsumer> Owned = Diagnostics.takeClient();
  Diagnostics.setClient(
      Owned ? new ChainedDiagnosticConsumer(std::move(Owned), std::make_unique<Watcher>())
            : new ChainedDiagnosticConsumer(Printer, std::make_unique<Watcher>()));
}

} // namespace ferry::frontend
