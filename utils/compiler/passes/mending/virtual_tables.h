// Virtual tables that the host and a device both have.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// Takes the tables that the front end has noted. In host code it lists them among the offload
/// entries, and in device code it exports them. What only they need may stay undefined there, since
/// a class may have virtual functions that no device can run.
bool pairVirtualTables(llvm::Module &M);

/// At the link: lets the tables go if no kernel makes a virtual call, and has those undefined
/// functions trap.
bool settleVirtualTables(llvm::Module &M);

/// After settleVirtualTables: whether the image exports a table.
bool hasPairedTables(const llvm::Module &M);

} // namespace ferry::passes
