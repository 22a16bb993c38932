// The command line. Each command is declared here and does its work elsewhere; errors are printed only here.
#include "support/error.h"
#include "support/process/process.h"
#include "support/words.h"
#include "tool/commands/analyze.h"
#include "tool/commands/apply.h"
#include "tool/commands/calibrate/calibrate.h"
#include "tool/commands/check/guard.h"
#include "tool/commands/init/init.h"
#include "tool/commands/tune/tune.h"
#include "tool/commands/worker.h"
#include "tool/report/reports.h"

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstring>

namespace mixtune {
namespace {

/// What follows "--" on the command line.
using Flags = std::vector<std::string>;

void print(const std::string &text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
  throw_if_interrupted();
  throw Error(Status::usage, std::string("cannot write to standard output: ") + std::strerror(errno));
}

void add_sources(CLI::App &command, ConfigOptions &options, const Flags &flags) {
  options.flags = flags;
  command.add_option("SOURCE", options.sources, "Source files, in place of a configuration; compiler flags follow --");
  command.add_option("--compiler", options.compiler, "The compiler for the sources (default: cc or c++)")
      ->type_name("CC");
}

void add_project(CLI::App &command, ConfigOptions &options, const Flags &flags) {
  command.add_option("--config", options.file, "The configuration (default: ./mixtune.toml)")->type_name("FILE");
  add_sources(command, options, flags);
  command.add_option("--jobs", options.jobs, "Compilers to run at once (default: one for each processor)")
      ->check(CLI::Range(1, 4096).description(""))
      ->type_name("N");
}

void add_thresholds(CLI::App &command, ConfigOptions &options) {
  command.add_option("--rel", options.rel, "The relative error allowed")->type_name("X");
  command.add_option("--abs", options.abs, "The absolute error allowed")->type_name("X");
  command
      .add_option("--result", options.results,
                  "A file that the program writes, to compare in place of stdout; may be repeated")
      ->allow_extra_args(false)
      ->type_name("FILE");
  command
      .add_option("--ignore-file", options.ignore_files,
                  "A file that the program writes and that does not matter; may be repeated")
      ->allow_extra_args(false)
      ->type_name("GLOB");
  command.add_option("--args", options.args, "The program's arguments, in one pair of quotes")->type_name("\"...\"");
}

void add_switch(CLI::App &command, std::string &macro) {
  command.add_option("--switch", macro, "Write a patch that gives the original back when this macro is defined")
      ->check([](const std::string &name) { return name.empty() ? "the macro's name is empty" : ""; })
      ->type_name("MACRO");
}

void add_tune(CLI::App &app, const Flags &flags) {
  CLI::App &command = *app.add_subcommand("tune", "Find the fastest version that stays within the thresholds");
  const auto options = std::make_shared<TuneOptions>();
  ConfigOptions &project = options->project;
  add_project(command, project, flags);
  add_thresholds(command, project);
  command.add_option("--out", options->out, "The folder for the results (default: mixtune-out)")->type_name("DIR");
  command.add_option("--vector", options->vector, "The vector of a patch that is merged (default: precision.toml)")
      ->type_name("FILE");
  add_switch(command, options->switch_macro);
  command.add_option("--formats", project.formats, "The formats to choose from (default: fp64,fp32)")
      ->type_name("LIST");
  command.add_option("--objective", project.objective, "What to minimise: time (the default), memory or model")
      ->type_name("NAME");
  command
      .add_option("--max-slowdown", project.max_slowdown,
                  "How much longer a run may take, to save memory (default: 1.25)")
      ->type_name("X");
  command.add_flag("--widen", project.widen, "Find the cheapest variables to widen, to agree with a copy in fp64");
  command.add_option("--strategy", project.strategy, "How to search (default: ga)")->type_name("NAME");
  command.add_option("--hardware", project.hardware, "The cost model's hardware profile")->type_name("NAME|FILE");
  command.add_option("--budget", project.budget, "The longest that the search may take, such as 10m")
      ->type_name("TIME");
  command.add_option("--max-candidates", project.max_candidates, "The most candidates to run")
      ->check(CLI::Range(1, INT32_MAX).description(""))
      ->type_name("N");
  command.add_option("--seed", project.seed, "The seed of the search (default: 1)")
      ->check(CLI::Range(std::int64_t{0}, INT64_MAX).description(""))
      ->type_name("N");
  command.add_option("--model", options->model, "A model saved by analyze --json")->type_name("FILE");
  command.add_option("--executor", options->executor, "Where candidates run: local (the default) or slurm")
      ->type_name("NAME");
  command.callback([options] { print(tune(*options)); });
}

void add_analyze(CLI::App &app, const Flags &flags) {
  CLI::App &command = *app.add_subcommand("analyze", "List the variables, their groups, and what is pinned and why");
  const auto options = std::make_shared<AnalyzeOptions>();
  add_project(command, options->project, flags);
  CLI::Option *json = command.add_flag("--json", options->json, "Print the whole model, which --model reads");
  CLI::Option *dot =
      command.add_flag("--dot", options->dot, "Print the flows between variables for Graphviz")->excludes(json);
  command.add_option("--why", options->why, "Print the chain from this variable to what ties or pins it")
      ->excludes(json)
      ->excludes(dot)
      ->type_name("ID");
  command.callback([options] { print(analyze(*options)); });
}

void add_apply(CLI::App &app, const Flags &flags) {
  CLI::App &command = *app.add_subcommand("apply", "Print the patch for a precision vector");
  const auto options = std::make_shared<ApplyOptions>();
  add_project(command, options->project, flags);
  command.add_option("--vector", options->vector, "A precision.toml")->type_name("FILE");
  command.add_option("--uniform", options->uniform, "Give all that is not pinned this format")->type_name("FORMAT");
  add_switch(command, options->switch_macro);
  command.add_flag("--in-place", options->in_place, "Also change the sources");
  command.add_option("--model", options->model, "A model saved by analyze --json")->type_name("FILE");
  command.callback([options] { print(mixtune::apply(*options)); });
}

void add_check(CLI::App &app, const Flags &flags, Status &status) {
  CLI::App &command = *app.add_subcommand("check", "Fail if today's source, at a vector, is over its thresholds");
  const auto options = std::make_shared<GuardOptions>();
  add_project(command, options->project, flags);
  add_thresholds(command, options->project);
  command.add_option("--vector", options->vector, "A precision.toml (default: compare with everything widened)")
      ->type_name("FILE");
  command.add_option("--model", options->model, "A model saved by analyze --json")->type_name("FILE");
  command.add_option("--max-growth", options->max_growth, "Also fail if an error is X times the recorded one")
      ->type_name("X");
  command.add_flag("--stored-outputs", options->stored_outputs, "Also compare with the recorded outputs");
  command.add_flag("--update", options->update, "Record the errors and, with --stored-outputs, the outputs");
  command.add_option("--record", options->record, "The record's folder (default: mixtune-record)")->type_name("DIR");
  command.add_option("--junit", options->junit, "Also write JUnit XML")->type_name("FILE");
  command.add_option("--sarif", options->sarif, "Also write SARIF 2.1.0")->type_name("FILE");
  command.add_option("--markdown", options->markdown, "Also write a Markdown summary")->type_name("FILE");
  command.callback([options, &status] {
    const GuardResult result = guard(*options);
    print(result.text);
    status = result.status;
  });
}

void add_report(CLI::App &app, const Flags &flags) {
  CLI::App &command = *app.add_subcommand("report", "Write the reports again from the stored trials");
  const auto options = std::make_shared<TuneOptions>();
  const auto trial = std::make_shared<std::optional<int>>();
  add_project(command, options->project, flags);
  command.add_option("--out", options->out, "The folder that tune wrote (default: mixtune-out)")->type_name("DIR");
  command.add_option("--trial", *trial, "Only print the precision vector of this trial")->type_name("N");
  command.callback([options, trial] {
    std::filesystem::path folder = options->out;
    if (folder.empty()) folder = std::filesystem::path(options->project.file).parent_path() / "mixtune-out";
    print(*trial ? trial_precision_file(folder, **trial) : write_reports_again(folder));
  });
}

void add_init(CLI::App &app, const Flags &flags) {
  CLI::App &command = *app.add_subcommand("init", "Look at the project in this folder and write a mixtune.toml");
  const auto options = std::make_shared<InitOptions>();
  add_sources(command, options->project, flags);
  add_thresholds(command, options->project);
  command.add_option("--command", options->command, "The project's own build")->type_name("\"...\"");
  command.add_option("--program", options->program, "Which of the build's executables to tune")->type_name("FILE");
  command.add_option("--writable", options->writable, "A place outside the project that builds and runs may change")
      ->type_name("PATH")
      ->allow_extra_args(false);
  command.callback([options] { print(init(*options)); });
}

void add_calibrate(CLI::App &app) {
  CLI::App &command = *app.add_subcommand("calibrate", "Measure this machine into a hardware profile");
  const auto options = std::make_shared<CalibrateOptions>();
  command.add_option("--compiler", options->compiler, "The compiler to measure with (default: cc)")->type_name("CC");
  command.add_option("--out", options->out, "The file to write (default: standard output)")->type_name("FILE");
  command.callback([options] { print(calibrate(*options)); });
}

/// For mixtune's own use, so the help does not list it.
void add_task(CLI::App &app) {
  CLI::App &command = *app.add_subcommand("task", "Carry out one task of a search on a cluster")->group("");
  const auto file = std::make_shared<std::string>();
  command.add_option("FILE", *file)->required();
  command.callback([file] { run_task(*file); });
}

Error option_error(const CLI::App &command, const CLI::ParseError &error) {
  const std::string hint =
      "'mixtune " + command.get_name() + " --help' lists the options; compiler flags go after '--'";
  std::vector<std::string> names;
  for (const CLI::Option *option : command.get_options())
    if (option->nonpositional()) names.push_back(option->get_name());
  for (const std::string &word : command.remaining())
    if (const std::string name = word.substr(0, word.find('=')); name.starts_with("--"))
      return {
          Status::usage, "unknown option '" + name + "'; did you mean '" + nearest_name(name, names) + "'?", {}, hint};
  return {Status::usage, error.what(), {}, hint};
}

Error usage_error(CLI::App &app, const CLI::ParseError &error, const std::string &first_word) {
  if (!app.get_subcommands().empty()) return option_error(*app.get_subcommands().front(), error);
  std::vector<std::string> names;
  for (const CLI::App *command : app.get_subcommands({}))
    if (!command->get_group().empty()) names.push_back(command->get_name());
  return {Status::usage,
          "unknown command '" + first_word + "'; did you mean '" + nearest_name(first_word, names) + "'?",
          {},
          "the commands are: " + quote_words(names)};
}

Status run(std::vector<std::string> words) {
  const auto dashes = std::ranges::find(words, "--");
  const Flags flags(dashes == words.end() ? dashes : dashes + 1, words.end());
  words.erase(dashes, words.end());
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }

  Status status = Status::done;
  CLI::App app("Finds the fastest mixed-precision version of a C or C++ program, as a source patch.", "mixtune");
  app.set_version_flag("--version", "mixtune " MIXTUNE_VERSION);
  app.require_subcommand(1);
  add_tune(app, flags);
  add_analyze(app, flags);
  add_apply(app, flags);
  add_check(app, flags, status);
  add_report(app, flags);
  add_init(app, flags);
  add_calibrate(app);
  add_task(app);

  if (words.empty()) {
    std::fputs(app.help().c_str(), stderr);
    return Status::usage;
  }
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Success &request) {
    app.exit(request);
  } catch (const CLI::ParseError &error) {
    throw usage_error(app, error, words.front());
  }
  return status;
}

int fail(const Error &error) {
  std::fputs(error.message().c_str(), stderr);
  return static_cast<int>(error.status());
}

} // namespace
} // namespace mixtune

int main(int argc, char **argv) {
  using namespace mixtune;
  catch_interrupts();
  try {
    return static_cast<int>(run({argv + 1, argv + argc}));
  } catch (const Error &error) {
    return fail(error);
  } catch (const std::filesystem::filesystem_error &error) {
    // When a copy finds no room, the fault lies where it was going.
    const bool no_room = error.code().value() == ENOSPC || error.code().value() == EDQUOT;
    return fail(
        {Status::usage, error.code().message(), no_room && !error.path2().empty() ? error.path2() : error.path1()});
  } catch (const Interrupted &interrupt) {
    // Ending by the signal itself tells a shell to stop its script too.
    if (interrupt.signal != SIGPIPE) std::fputs("mixtune: interrupted\n", stderr);
    std::signal(interrupt.signal, SIG_DFL);
    std::raise(interrupt.signal);
    return 128 + interrupt.signal;
  } catch (const std::exception &error) {
    return fail({Status::usage, error.what()});
  }
}
