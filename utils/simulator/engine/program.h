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
/// entryOf(), which makes a kernel's code and needs the lock.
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
    /// For entryOf(). A kernel of the driver's own has an Entry instead.
    llvm::Function *Start = nullptr;
    KernelEntry Entry = nullptr;
    std::vector<Parameter> Parameters;
    uint32_t ParameterBytes = 0;
    /// A constant of the dialect's own.
    uint32_t Variant = 0;
    /// The functions that the driver has to supply and that this kernel may call.
    std::vector<std::string> Imports;
  };

  /// Null, with \p Error set, if \p Bitcode is not a valid module.
  static std::shared_ptr<Program> parse(std::span<const std::byte> Bitcode, std::string &Error);
  ~Program();

  std::span<Variable> variables() { return Variables; }
  bool compile(std::unique_ptr<Dialect> Vendor, std::string &Error);
  /// Null, with \p Error set, if the kernel cannot be compiled.
  KernelEntry entryOf(llvm::Function &Start, std::string &Error) const;

  const Kernel *findKernel(std::string_view Name) const;
  /// The functions that device code can call through a pointer, by name.
  const std::map<std::string, uint64_t> &functions() const { return Functions; }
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
  std::map<std::string, uint64_t> Functions;
  std::vector<uint64_t> FunctionAddresses; ///< Sorted.
  uint32_t SharedBytes = 0;
  std::vector<SharedView> SharedViews;
};

} // namespace ferry::sim
