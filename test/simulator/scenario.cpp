#include "test/simulator/scenario.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Regex.h>

#include <fstream>
#include <sstream>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace ferry::sim::test {
namespace {

/// Turns a hang into a failure.
constexpr unsigned HangSeconds = 120;

struct ScratchFile {
  ~ScratchFile() { close(Descriptor); }
  int Descriptor = memfd_create("scratch", 0);
  std::string Path = "/proc/self/fd/" + std::to_string(Descriptor);
};

void clearSettings() {
  std::vector<std::string> Names{"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HSA_XNACK"};
  for (char **Entry = environ; *Entry; ++Entry)
    if (llvm::StringRef Text = *Entry; Text.starts_with("FERRY_SIM"))
      Names.push_back(Text.split('=').first.str());
  for (const std::string &Name : Names)
    unsetenv(Name.c_str());
}

void expect(int Status, const std::string &Pattern, const Environment &Settings,
            const Scenario &Body, Here At, const std::function<void(const Outcome &)> &More = {}) {
  for (const Environment &Mode : {Lazy, Eager}) {
    Environment All = Settings + Mode;
    Outcome Result = runInChild(All, Body);
    testing::ScopedTrace Trace(At.file_name(), At.line(), All["FERRY_SIM_MODE"]);
    EXPECT_EQ(Result.Status, Status) << Result.Output;
    EXPECT_TRUE(llvm::Regex(Pattern).match(Result.Output))
        << "expected: " << Pattern << "\nprinted: " << Result.Output;
    if (More)
      More(Result);
    if (Settings.contains("FERRY_SIM_MODE"))
      break;
  }
}

} // namespace

Outcome runInChild(const Environment &Settings, const Scenario &Body) {
  ScratchFile Output, Record;
  std::fflush(nullptr);
  pid_t Child = fork();
  if (Child == 0) {
    dup2(Output.Descriptor, STDOUT_FILENO);
    dup2(Output.Descriptor, STDERR_FILENO);
    alarm(HangSeconds);
    clearSettings();
    for (const auto &[Name, Value] : Settings + Environment{{"FERRY_SIM_RECORD", Record.Path}})
      setenv(Name.c_str(), Value.c_str(), 1);
    const testing::TestResult &Result =
        *testing::UnitTest::GetInstance()->current_test_info()->result();
    int Inherited = Result.total_part_count();
    Body();
    std::exit(Result.total_part_count() != Inherited);
  }
  int Status = 0;
  EXPECT_EQ(waitpid(Child, &Status, 0), Child);
  Outcome Result{
      WIFEXITED(Status) ? WEXITSTATUS(Status) : -WTERMSIG(Status), readFile(Output.Path), {}};
  std::istringstream Lines(readFile(Record.Path));
  for (std::string Line; std::getline(Lines, Line);)
    Result.Record.push_back(Line);
  return Result;
}

void passes(const Environment &Settings, const Scenario &Body, Here At) {
  expect(0, "^$", Settings, Body, At);
}

void prints(const std::string &Pattern, const Environment &Settings, const Scenario &Body,
            Here At) {
  expect(0, Pattern, Settings, Body, At);
}

void dies(const std::string &Pattern, const Environment &Settings, const Scenario &Body, Here At) {
  // The message comes first, so no check has failed before it.
  expect(SimulatorFailure, "^ferry-sim: error: " + Pattern, Settings, Body, At);
}

void breaches(const std::string &Rule, const Environment &Settings, const Scenario &Body, Here At) {
  dies("breach of rule " + Rule + ": .*seed [0-9]+", Settings, Body, At);
}

void tallies(const std::string &Path, int64_t Expected, const Environment &Settings,
             const Scenario &Body, Here At) {
  expect(0, "^$", Settings, Body, At, [&](const Outcome &Result) {
    ASSERT_FALSE(Result.Record.empty());
    EXPECT_EQ(field(Result.Record.back(), Path), std::to_string(Expected)) << Path;
  });
}

std::string field(const std::string &Line, const std::string &Path) {
  llvm::Expected<llvm::json::Value> Root = llvm::json::parse(Line);
  if (!Root) {
    ADD_FAILURE() << llvm::toString(Root.takeError()) << ": " << Line;
    return "";
  }
  const llvm::json::Value *Value = &*Root;
  for (llvm::StringRef Rest = Path; Value && !Rest.empty(); Rest = Rest.split('/').second)
    Value = Value->getAsObject() ? Value->getAsObject()->get(Rest.split('/').first) : nullptr;
  return Value ? llvm::formatv("{0}", *Value).str() : "";
}

Column column(const Outcome &Result, const std::string &Event, const std::string &Path) {
  Column Values;
  for (const std::string &Line : Result.Record)
    if (field(Line, "event") == '"' + Event + '"')
      Values.push_back(field(Line, Path));
  return Values;
}

std::string readFile(const std::string &Path) {
  std::ifstream File(Path, std::ios::binary);
  EXPECT_TRUE(File.is_open()) << Path;
  std::ostringstream Text;
  Text << File.rdbuf();
  return Text.str();
}

void onAnotherThread(const Scenario &Body) { std::thread(Body).join(); }

} // namespace ferry::sim::test
