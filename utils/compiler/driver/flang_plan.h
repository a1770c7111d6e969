// Turns a request into flang's jobs.
//
// Flang's driver has no options for one device's compilation, and cannot leave NVIDIA code as IR.
// So the wrapper asks it for its jobs, changes them, and runs them itself.
#pragma once

#include "utils/compiler/driver/flang_jobs.h"
#include "utils/compiler/driver/request.h"

namespace ferry::wrapper {

bool compiles(const Request &R);
/// Whether \p R names a file to compile or to link.
bool hasInputs(const Request &R);

/// The arguments for flang's driver, on the Ferry whose libraries are in \p LibraryDir. Throws
/// UsageError.
std::vector<std::string> flangArguments(const Request &R, const std::filesystem::path &LibraryDir);

/// Makes the driver's \p Jobs produce objects like those of ferry-cc.
void adaptJobs(std::vector<Job> &Jobs, const Request &R, const std::filesystem::path &LibraryDir);

} // namespace ferry::wrapper
