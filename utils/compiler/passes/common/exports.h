// Making a device's symbols known to the host.
#pragma once

#include <llvm/IR/Module.h>

namespace ferry::passes {

/// Whether \p M is for a GPU or for the host device, and not the program's own code.
bool isDeviceCode(const llvm::Module &M);

/// Hexadecimal digits that tell this compilation from the program's others. Empty for flang's code.
llvm::StringRef unitOf(const llvm::Module &M);
/// After the last use of unitOf().
bool dropUnitNotes(llvm::Module &M);

/// The name under which the image has \p Variable. It is the same in a file's host and device code,
/// and for a local variable no other file has it.
std::string exportedName(const llvm::GlobalVariable &Variable);

/// In device code: keeps \p Variable in the image, under its exportedName().
void exportFromImage(llvm::GlobalVariable &Variable);

bool isRegionsKernel(const llvm::Function &F);
/// The digits after each "_l" in a name that holds a kernel's. One is its region's line.
llvm::SmallVector<llvm::StringRef> linesInName(llvm::StringRef Name);
/// In device code: adds a constant for the host to read, named as \p Kernel is with \p Suffix.
void publishNote(llvm::Function &Kernel, llvm::StringRef Suffix, llvm::Constant *Value);

/// In host code: lists \p Host among the binary's offload entries.
void addEntry(llvm::GlobalVariable &Host, llvm::StringRef Name, uint16_t Kind, uint32_t Flags);

/// Removes the front end's note \p Name, and says whether it was there.
bool takeNote(llvm::Module &M, llvm::StringRef Name);

} // namespace ferry::passes
