// Clang compiles a file once for the host, and then once for each device. These make the usual ways
// to build hold across those compilations.
#pragma once

namespace clang {
class CompilerInstance;
} // namespace clang

namespace ferry::frontend {

/// Call it before the file is parsed.
void prepareCompilation(clang::CompilerInstance &Compiler);

/// Whether the input is the output of -E, which clang compiles for the host alone.
bool lacksDevices(const clang::CompilerInstance &Compiler);

} // namespace ferry::frontend
