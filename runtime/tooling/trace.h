// FERRY_TRACE: a timeline, in the trace-event JSON that Perfetto opens.
#pragma once

#include <ferry/error.h>

namespace ferry {

Error startTrace(const std::string &Path);

} // namespace ferry
