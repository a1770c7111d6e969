// Errors as values. Each layer adds what only it knows, and the entry point prints the result.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace ferry {

/// What a caller can do about an error. The message says everything else.
enum class ErrorKind {
  Failed,
  /// The machine has no such driver or hardware, which is no fault.
  Absent,
  /// Freeing memory and trying again may help.
  OutOfMemory,
  /// The device cannot run this image; it may run another.
  WrongImage,
  /// The process is exiting, and something that the work needs is already gone.
  ShutDown,
};

/// Success or a failure. True when it holds a failure; success allocates nothing.
class [[nodiscard]] Error {
public:
  Error() = default;
  Error(ErrorKind Kind, std::string Message)
      : Failure(std::make_unique<Details>(Details{Kind, std::move(Message)})) {}

  explicit operator bool() const { return Failure != nullptr; }
  bool is(ErrorKind Kind) const { return Failure && Failure->Kind == Kind; }
  /// Only for a failure.
  const std::string &message() const { return Failure->Message; }

  Error copy() const { return Failure ? Error(Failure->Kind, Failure->Message) : Error(); }

  /// Puts what was being done in front of the message. Only for a failure.
  Error context(const std::string &Doing) && {
    Failure->Message = Doing + ": " + Failure->Message;
    return std::move(*this);
  }

private:
  struct Details {
    ErrorKind Kind;
    std::string Message;
  };
  std::unique_ptr<Details> Failure;
};

/// A value, or the failure that prevented it. True when it holds the value.
template <typename T> class [[nodiscard]] Expected {
public:
  template <typename U = T>
    requires std::is_convertible_v<U, T>
  Expected(U &&Value) : Value(std::in_place, std::forward<U>(Value)) {}
  Expected(Error Failure) : Failure(std::move(Failure)) {}

  explicit operator bool() const { return Value.has_value(); }
  T &operator*() { return *Value; } // NOLINT(bugprone-unchecked-optional-access)
  T *operator->() { return &**this; }
  const Error &error() const { return Failure; }
  Error takeError() { return std::move(Failure); }

private:
  std::optional<T> Value;
  Error Failure;
};

inline bool lacksMemory(const Error &Result) { return Result.is(ErrorKind::OutOfMemory); }
template <typename T> bool lacksMemory(const Expected<T> &Result) {
  return lacksMemory(Result.error());
}

} // namespace ferry
