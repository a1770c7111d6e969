// The lines that FERRY_LOG and LIBOMPTARGET_INFO ask for. Any thread may call these.
#pragma once

#include "support/settings.h"

namespace ferry {

/// Logs what the settings ask for, unless the program has made its own choice.
void startLog(const Settings &Chosen);
/// The program's own choice, in bits of log_topic.
void setLogTopics(uint32_t Topics);
bool logs(uint32_t Topic);

} // namespace ferry
