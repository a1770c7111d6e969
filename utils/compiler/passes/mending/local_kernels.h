// The kernels of functions that have no external linkage.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// A kernel is named after its source line and its function, and a link keeps one of each name. Two
/// files may mean different functions by one name: `forall<Body>`, where each has a `Body` in an
/// unnamed namespace. This gives such kernels names that no other file has.
bool renameLocalKernels(llvm::Module &M);

} // namespace ferry::passes
