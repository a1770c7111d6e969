// What the drivers of one process have in common, so that they write one record. Thread-safe.
#pragma once

#include <cstdint>

#pragma GCC visibility push(default)

namespace ferry::sim {

/// A small number for the calling thread, from 1, that no other thread ever gets.
uint64_t hostThreadId();

enum class Numbered { Launch, Stream };

/// Counts from 1.
uint64_t nextNumber(Numbered What);

/// The first call empties the file, and all get its descriptor. Negative, with errno set, if it
/// cannot be written.
int openRecordFile(const char *Path);

} // namespace ferry::sim

#pragma GCC visibility pop
