// Places in the source that flang loses.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// With -g, gives each launch the file and line of its region.
bool placeLaunches(llvm::Module &M);

/// Turns a table of lines into directives alone, which is the form that optimized PTX can keep.
bool keepLinesAsDirectives(llvm::Module &M);

} // namespace ferry::passes
