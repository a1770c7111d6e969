#include "runtime/tooling/tools.h"

#include "runtime/tooling/observer.h"
#include "runtime/tooling/profile.h"
#include "runtime/tooling/trace.h"
#include "support/errors.h"

#include <dlfcn.h>

namespace ferry {

Error startTools(const Settings &Chosen) {
  if (!Chosen.TraceFile.empty())
    FERRY_TRY(startTrace(Chosen.TraceFile));
  if (Chosen.Profiles)
    startProfile();
  for (const std::string &Path : Chosen.Tools) {
    void *Library = dlopen(Path.c_str(), RTLD_NOW | RTLD_NODELETE);
    void *Start = Library ? dlsym(Library, StartToolName) : nullptr;
    if (!Start)
      return failure("FERRY_TOOLS: {}; name one of Ferry's tools, or use `ferry run`", dlerror());
    if (!Observers.add(*reinterpret_cast<StartTool>(Start)()))
      return failure("FERRY_TOOLS: there is no room for {}; name fewer tools", Path);
  }
  return {};
}

} // namespace ferry
