#pragma once

#include "utils/simulator/engine/dialect.h"
#include "utils/simulator/engine/kernel_run.h"

#include <map>
#include <memory>
#include <span>

namespace ferry::sim {

/// A module of device IR, compiled for the host. Its variables' addresses are part of the code, so
/// each load needs its own. It is made in three steps, none of which needs the scheduler's lock:
/// parse(), give each of variables() an address, compile(). From then on it is thread-safe, but for
/// what reads or compiles a kernel or looks up a function, which needs the lock.
class Program {
public:
  struct Variable {
    std::string Name;
    uint64_t Size, Alignment;
    bool ReadOnly;
    uint64_t Address = 0;
    /// Set by compile(); null if the variable starts as zeros.
    const void *InitialValue = nullptr;
  };

  struct Kernel {
    struct Parameter {
      uint32_t Offset, Size;
    };
    /// For codeOf(). A kernel of the driver's own has an Entry instead.
    llvm::Function *Start = nullptr;
    KernelEntry Entry = nullptr;
    std::vector<Parameter> Parameters;
    uint32_t ParameterBytes = 0;
  };

  /// Null, with \p Error set, if \p Bitcode is not a valid module. A function's body is read only
  /// when a kernel needs it.
  static std::shared_ptr<Program> parse(std::span<const std::byte> Bitcode, std::string &Error);
  ~Program();

  std::span<Variable> variables() { return Variables; }
  bool compile(std::unique_ptr<Dialect> Vendor, std::string &Error);
  /// Without an Entry, and with \p Error set, if the kernel cannot be compiled.
  KernelCode codeOf(llvm::Function &Start, std::string &Error) const;
  /// A constant of the dialect's own.
  uint32_t variantOf(llvm::Function &Start) const;
  /// Whether the kernel may call \p Name, a function that the driver has to supply.
  bool imports(llvm::Function &Start, std::string_view Name) const;

  const Kernel *findKernel(std::string_view Name) const;
  /// The functions that device code can call through a pointer so far, by name.
  const std::map<std::string, uint64_t> &functions() const;
  bool isFunction(uint64_t Address) const;
  /// The room for shared variables, which dynamic shared memory follows.
  uint32_t sharedBytes() const { return SharedBytes; }
  /// Empty unless checking is on.
  std::span<const SharedView> sharedViews() const { return SharedViews; }

private:
  struct Compiler;
  Program();

  std::unique_ptr<Compiler> State;
  std::vector<Variable> Variables;
  std::map<std::string, Kernel, std::less<>> Kernels;
  uint32_t SharedBytes = 0;
  std::vector<SharedView> SharedViews;
};

} // namespace ferry::sim
