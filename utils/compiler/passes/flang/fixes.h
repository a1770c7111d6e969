// Small faults of flang 22's GPU code.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// For an atomic on a complex number, flang calls libatomic with the wrong size, with temporaries
/// that threads may share, and on AMD GPUs with pointers of the wrong width.
bool mendAtomicCalls(llvm::Module &M);

/// Keeps a mapper's stack from growing with each element, and replaces each notes::MapperStandIn.
bool mendMappers(llvm::Module &M);

/// Refuses the constructs that flang miscompiles, and makes `critical` work.
bool mendFlangCalls(llvm::Module &M);

/// Gives functions the attributes, visibility and lines that clang's would have, and makes a call
/// of the Fortran library an error.
bool mendFlangFunctions(llvm::Module &M);

} // namespace ferry::passes
