#pragma once

#include "support/settings.h"

namespace ferry {

/// Adds the observers that the settings ask for. Their libraries are loaded for good.
Error startTools(const Settings &Chosen);

} // namespace ferry
