// Finding, following and making calls.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace ferry::passes {

using FunctionSet = llvm::SetVector<llvm::Function *>;

/// Whether \p Callee is one of the device runtime's functions for compiled code.
bool isEntryPoint(const llvm::Value &Callee);

/// Whether \p V calls one of the functions \p Names directly.
bool isCallOf(const llvm::Value &V, llvm::ArrayRef<llvm::StringRef> Names);

/// The calls in \p F of functions whose names start with \p Prefix.
llvm::SmallVector<llvm::CallInst *> callsIn(llvm::Function &F, llvm::StringRef Prefix);

/// The direct calls of \p F.
llvm::SmallVector<llvm::CallInst *> callsOf(llvm::Function &F);

bool callsThroughPointer(const llvm::Function &F);

/// Calls the function \p Name, and declares it if need be.
llvm::CallInst *callRuntime(llvm::IRBuilder<> &Builder, llvm::StringRef Name, llvm::Type *Result,
                            llvm::ArrayRef<llvm::Value *> Arguments);

/// Adds the functions whose code names \p Used.
void addUsers(llvm::Value &Used, FunctionSet &Found);

/// Whether any code could call \p F through a pointer. A function that is only handed to the
/// runtime counts as called by the code that hands it over.
bool escapes(const llvm::Function &F);

/// Adds every function that may lead to one in the set.
void addCallers(FunctionSet &Found);

} // namespace ferry::passes
