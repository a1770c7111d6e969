#include "runtime/tooling/tools.h"

#include "runtime/record/recorder.h"
#include "runtime/tooling/profile.h"
#include "runtime/tooling/trace.h"
#include "support/errors.h"

#include <dlfcn.h>

namespace ferry {

Expected<std::vector<StartTool>> loadTools(const Settings &Chosen) {
  std::vector<StartTool> Loaded;
  for (const std::string &Path : Chosen.Tools) {
    void *Library = dlopen(Path.c_str(), RTLD_NOW | RTLD_NODELETE);
    void *Start = Library ? dlsym(Library, StartToolName) : nullptr;
    if (!Start)
      return failure("FERRY_TOOLS: {}; name one of Ferry's tools, or use `ferry run`", dlerror());
    Loaded.push_back(reinterpret_cast<StartTool>(Start));
  }
  return Loaded;
}

Error startTools(const Settings &Chosen, std::span<const StartTool> Loaded) {
  if (!Chosen.TraceFile.empty())
    FERRY_TRY(startTrace(Chosen.TraceFile));
  if (Chosen.Profiles)
    startProfile();
  if (!Chosen.Record.Folder.empty())
    FERRY_TRY(record::startRecorder(Chosen.Record));
  for (size_t Index = 0; Index < Loaded.size(); ++Index)
    if (!Observers.add(*Loaded[Index]()))
      return failure("FERRY_TOOLS: there is no room for {}; name fewer tools", Chosen.Tools[Index]);
  return {};
}

} // namespace ferry
