// The `ferry` command line.
#include "support/errors.h"
#include "utils/cli/commands.h"

#include <CLI/CLI.hpp>

namespace {

/// As env and timeout do, keep clear of the codes that the program itself is likely to give.
constexpr int UsageError = 2, CouldNotRun = 125;

void addCacheActions(CLI::App &Cache, ferry::cli::CacheAction &Chosen) {
  using enum ferry::cli::CacheAction;
  for (auto [Action, Name, Purpose] :
       {std::tuple{List, "list", "Show the entries, least recently used first"},
        std::tuple{Verify, "verify", "Check every entry, and fail if one is damaged"},
        std::tuple{Prune, "prune",
                   "Remove damaged entries, leftovers, and what exceeds FERRY_CACHE_SIZE"},
        std::tuple{Clear, "clear", "Remove all of Ferry's files"}})
    Cache.add_subcommand(Name, Purpose)
        ->footer(ferry::format("Example: ferry cache {}", Name))
        ->callback([&Chosen, Action] { Chosen = Action; });
  Cache.require_subcommand(1);
  Cache.footer(
      "The cache is in $FERRY_CACHE_DIR, else $XDG_CACHE_HOME/ferry, else ~/.cache/ferry.\n"
      "Example: ferry cache list");
}

/// Those of both `run` and `replay`.
void addRunOptions(CLI::App &Command, ferry::cli::RunOptions &Options) {
  Command.add_option("--simulate", Options.Simulate, "Simulate these GPUs, such as sm_90,gfx90a")
      ->type_name("LIST");
  Command.add_option("--seed", Options.Seed, "Choose the simulator's schedule")->type_name("N");
  Command.add_flag(
      "--check", Options.Checks,
      "Find bad accesses, unwritten data, races and missed barriers on the simulated GPUs");
  Command.add_flag("--strict", Options.IsStrict, "With --check, also fail on a warning");
  Command.add_flag("--halt-on-error", Options.Halts, "With --check, stop at the first error");
  Command
      .add_option(
          "--checks", Options.OnlyChecks,
          "With --check, report only these: memory, unwritten, race, barrier, lost-data, leak")
      ->type_name("LIST");
  Command
      .add_option(
          "--kernels", Options.CheckedKernels,
          "With --check, report only in kernels whose function, file or line fits one of these")
      ->type_name("PATTERNS");
  Command
      .add_option("--suppressions", Options.Suppressions,
                  "With --check, leave out what fits a line CHECK:PATTERN of this file")
      ->type_name("FILE");
  Command.add_option("--sarif", Options.SarifFile, "With --check, also write the reports as SARIF")
      ->type_name("FILE");
  Command
      .add_option("--trace", Options.TraceFile,
                  "Write a timeline that Perfetto opens; each MPI rank gets its own file")
      ->type_name("FILE");
  Command.add_flag("--profile", Options.Profiles,
                   "Print a table of kernels and copies at exit; with --simulate, also count each "
                   "kernel's instructions, idle lanes and scattered accesses");
}

void offerVersion(CLI::App &Command) {
  Command.set_version_flag("--version", "ferry " FERRY_VERSION);
  for (CLI::App *Each : Command.get_subcommands({}))
    offerVersion(*Each);
}

/// Prints an error if \p Word is neither an option nor one of the commands of \p Parent.
bool isUnknownCommand(const CLI::App &Parent, const char *Title, std::string_view Word) {
  std::string Choices;
  for (const CLI::App *Each : Parent.get_subcommands({})) {
    if (Word.starts_with('-') || Word == Each->get_name())
      return false;
    Choices += (Choices.empty() ? "" : ", ") + Each->get_name();
  }
  ferry::printLine(
      ferry::format("error: `{}` has no command '{}'; choose from {}", Title, Word, Choices));
  return true;
}

} // namespace

int main(int Count, char **Words) {
  using namespace ferry;
  CLI::App App("Runs OpenMP offload programs on Ferry, and describes the machine's devices.",
               "ferry");
  App.footer("Example: ferry run --simulate sm_90 -- ./app");
  App.require_subcommand(1);
  App.failure_message([](const CLI::App *, const CLI::Error &Problem) {
    return format("ferry: error: {}; see `ferry --help`\n", Problem.what());
  });

  bool AsJson = false;
  std::optional<std::string> Program;
  CLI::App &Info = *App.add_subcommand(
      "info",
      "List the devices and any trouble, or a program's kernels with their modes and resources");
  Info.add_option("PROGRAM", Program,
                  "A program, a shared library, an object file, a cubin or an AMD code object");
  Info.add_flag("--json", AsJson, "Print JSON");
  Info.footer("Examples: ferry info; ferry info ./app");

  bool All = false;
  CLI::App &Arch = *App.add_subcommand("arch", "Print the architecture that `native` means");
  Arch.add_flag("--all", All, "Print every GPU's, best first");
  Arch.add_flag("--json", AsJson, "Print every GPU and how it was found, or why there is none");

  Arch.footer("Example: ferry-cc --offload-arch=$(ferry arch) app.c");

  cli::CacheAction Action{};
  CLI::App &Cache = *App.add_subcommand("cache", "Manage the cache of compiled code");
  addCacheActions(Cache, Action);

  cli::RunOptions Options;
  CLI::App &Run = *App.add_subcommand("run", "Run `-- PROGRAM [ARGUMENTS]` on Ferry");
  addRunOptions(Run, Options);
  Run.add_option("--record", Options.RecordFolder, "Save a launch there, for `ferry replay`")
      ->type_name("DIR");
  Run.add_option("--kernel", Options.RecordedKernel,
                 "With --record, count only kernels whose function or line fits this")
      ->type_name("PATTERN");
  Run.add_option("--launch", Options.RecordedLaunch,
                 "With --record, the launch to save: N (1 by default), `last`, or N- for the last "
                 "from N on")
      ->type_name("WHICH");
  Run.prefix_command();
  Run.footer("Examples:\n  ferry run --trace app.json --profile -- ./app input.txt\n"
             "  ferry run --simulate sm_90 --check --seed 7 -- ./app input.txt\n"
             "  ferry run --record crash --kernel advect --launch last -- ./app input.txt");

  std::string Record;
  CLI::App &Replay =
      *App.add_subcommand("replay", "Run a recorded launch again, and compare the results");
  Replay.add_option("DIR", Record, "The folder that `ferry run --record` wrote")->required();
  addRunOptions(Replay, Options);
  Replay.footer("Without --simulate, --check simulates the GPU that the launch was recorded on.\n"
                "Example: ferry replay crash --check");
  offerVersion(App);

  if ((Count > 1 && isUnknownCommand(App, "ferry", Words[1])) ||
      (Count > 2 && Words[1] == Cache.get_name() &&
       isUnknownCommand(Cache, "ferry cache", Words[2])))
    return UsageError;

  // What follows -- is the program's, whatever it looks like.
  char **End = Words + Count;
  char **Dashes = Count > 1 && Words[1] == Run.get_name()
                      ? std::find(Words + 1, End, std::string_view("--"))
                      : End;
  try {
    App.parse(Dashes - Words, Words);
  } catch (const CLI::ParseError &Problem) {
    return App.exit(Problem) ? UsageError : 0;
  }

  Options.Command = Run.remaining();
  if (!Options.Command.empty() && Options.Command.front().starts_with('-')) {
    printLine(format("error: `ferry run` has no option {}; see `ferry run --help`",
                     Options.Command.front()));
    return UsageError;
  }
  if (Dashes != End)
    Options.Command.insert(Options.Command.end(), Dashes + Options.Command.empty(), End);

  Error Outcome = Run       ? cli::run(Options)
                  : Replay  ? cli::replay(Record, Options)
                  : Cache   ? cli::manageCache(Action)
                  : Arch    ? cli::arch(All, AsJson)
                  : Program ? cli::programInfo(*Program, AsJson)
                            : cli::info(AsJson);
  if (!Outcome)
    return 0;
  printLine("error: " + Outcome.message());
  return Run || Replay ? CouldNotRun : 1;
}
