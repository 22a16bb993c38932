#include "tool/commands/init/init.h"

#include "support/error.h"
#include "support/files.h"
#include "support/words.h"
#include "tool/commands/init/build_guess.h"
#include "tool/commands/init/check_guess.h"

#include <fmt/format.h>

namespace mixtune {
namespace {

constexpr std::string_view build_and_input = R"(# Paths are relative to this file.

[build]
{}
# The first input is timed. It should keep the program busy for 0.1 s to a few seconds.
[[input]]
args = {}
)";

constexpr std::string_view held_out_input = R"(
# An input that does not steer the search, and that the result must still pass:
# [[input]]
# args = []
# holdout = true

)";

constexpr std::string_view search_table = R"(
# [search]
# keep = ["*::total"]              # variables to leave alone; 'mixtune analyze' lists the ids
# budget = "10m"
)";

} // namespace

std::string init(const InitOptions &options) {
  const std::filesystem::path folder = std::filesystem::current_path();
  if (std::filesystem::exists(folder / "mixtune.toml"))
    throw Error(Status::usage, "exists already", "mixtune.toml", "edit it, or move it away first");

  ConfigOptions project = options.project;
  if (!project.rel && !project.abs) project.rel = 1e-6;
  const std::string args = toml_list(program_arguments(project.args.value_or("")));
  std::vector<Check> given = override_checks(project, {});
  make_sources_relative(given, folder);
  const BuildGuess build = guess_build(folder, options);
  const std::string start = fmt::format(build_and_input, build.table, args);

  std::string input;
  std::string advice = "These are guesses from a few runs of the program. Read them, then run: mixtune tune";
  std::string checks;
  try {
    const Config config = load_config({.file = "mixtune.toml", .text = start});
    FirstRuns runs(config);
    if (runs.exit_status != 0)
      input =
          fmt::format("exit_status = {}   # the original ends so; make sure that this is normal\n", runs.exit_status);
    checks = guess_checks(runs, given);
  } catch (const Error &error) {
    // The file is still the place in which to say what the program needs.
    checks = plain_checks(given);
    advice = fmt::format("No checks could be guessed, because {}\n\nSet the arguments and the checks in the file, then "
                         "run: mixtune tune",
                         error.what());
  }
  write_file("mixtune.toml", fmt::format("{}{}{}{}{}", start, input, held_out_input, checks, search_table));

  const std::string choice =
      build.programs.size() < 2 || !options.program.empty()
          ? ""
          : fmt::format(
                "The build makes {} programs: {}\nTo tune another than {}, change 'program', or start again with "
                "--program.\n\n",
                build.programs.size(), quote_words(build.programs), build.programs.front());
  return fmt::format("Wrote mixtune.toml, with\n\n[build]\n{}\n[[input]]\nargs = {}\n{}\n{}\n{}{}\n", build.table, args,
                     input, checks, choice, advice);
}

} // namespace mixtune
