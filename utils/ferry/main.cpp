// The `ferry` command line.
#include "support/errors.h"
#include "utils/ferry/commands.h"

#include <CLI/CLI.hpp>

namespace {

/// As env and timeout do, keep clear of the codes that the program itself is likely to give.
constexpr int UsageError = 2, CouldNotRun = 125;

} // namespace

int main(int Count, char **Words) {
  using namespace ferry;
  CLI::App App("Runs OpenMP offload programs on Ferry, and describes the machine's devices.",
               "ferry");
  App.set_version_flag("--version", "ferry " FERRY_VERSION);
  App.require_subcommand(1);
  App.failure_message([](const CLI::App *, const CLI::Error &Problem) {
    return format("ferry: error: {}; see `ferry --help`\n", Problem.what());
  });

  bool AsJson = false;
  CLI::App &Info = *App.add_subcommand("info", "List the devices, or why a plugin has none");
  Info.add_flag("--json", AsJson, "Print JSON");
  Info.footer("Example: ferry info --json");

  cli::RunOptions Options;
  CLI::App &Run = *App.add_subcommand("run", "Run `-- PROGRAM [ARGUMENTS]` on Ferry");
  Run.add_option("--simulate", Options.Simulate, "Simulate these GPUs, such as sm_90,gfx90a")
      ->type_name("LIST");
  Run.add_option("--seed", Options.Seed, "Choose the simulator's schedule")->type_name("N");
  Run.prefix_command();
  Run.footer("Example: ferry run --simulate sm_90 --seed 7 -- ./app input.txt");

  if (Count > 1 && Words[1][0] != '-' && Words[1] != Info.get_name() &&
      Words[1] != Run.get_name()) {
    printLine(format("error: `ferry` has no command '{}'; choose info or run", Words[1]));
    return UsageError;
  }

  // What follows -- is the program's, whatever it looks like.
  char **End = Words + Count;
  char **Dashes = std::find(Words + 1, End, std::string_view("--"));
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

  Error Outcome = Info ? cli::info(AsJson) : cli::run(Options);
  if (!Outcome)
    return 0;
  printLine("error: " + Outcome.message());
  return Info ? 1 : CouldNotRun;
}
