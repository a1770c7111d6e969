// What the front end says about single local variables, and their alignment.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace ferry::passes {

struct NotedVariable {
  llvm::Value *Address;
  /// What follows the note's name.
  llvm::StringRef Detail;
};

/// Removes from \p F the annotations that start with \p Note, and gives what they said.
llvm::SmallVector<NotedVariable> takeVariableNotes(llvm::Function &F, llvm::StringRef Note);

/// The alignment of what the device runtime allocates.
inline constexpr llvm::Align RuntimeAlignment = llvm::Align::Constant<16>();

/// How many more bytes to ask the runtime for, so that alignUp() has room.
inline uint64_t slackFor(llvm::Align Alignment) {
  return std::max(Alignment, RuntimeAlignment).value() - RuntimeAlignment.value();
}
/// The first address in the runtime's \p Block that has \p Alignment.
llvm::Value *alignUp(llvm::IRBuilder<> &Builder, llvm::Value *Block, llvm::Align Alignment);

/// Clang asks the runtime for a variable that threads may share, and does not pass its alignment.
/// Where that is over the runtime's 16 bytes, this asks for more and aligns the variable within.
bool alignSharedVariables(llvm::Function &F);

} // namespace ferry::passes
