// GoogleTest checks for Error and Expected.
#pragma once

#include <ferry/error.h>

#include <gtest/gtest.h>

namespace ferry::test {

inline testing::AssertionResult succeeded(const Error &Result) {
  return Result ? testing::AssertionFailure() << Result.message() : testing::AssertionSuccess();
}

/// The value. A failure throws, which GoogleTest reports against the running test.
template <typename T> T must(Expected<T> Result) {
  if (!Result)
    throw std::runtime_error(Result.error().message());
  return std::move(*Result);
}

} // namespace ferry::test

#define ASSERT_OK(Call) ASSERT_TRUE(::ferry::test::succeeded(Call))
