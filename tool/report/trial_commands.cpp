#include "tool/report/trial_commands.h"

#include "support/words.h"

#include <algorithm>
#include <fmt/format.h>

namespace mixtune {

namespace {

std::string command_line(std::initializer_list<std::string_view> parts) {
  std::string line = "mixtune";
  for (const std::string_view part : parts)
    if (!part.empty()) line += fmt::format(" {}", part);
  return line;
}

/// An older outcome does not have the thresholds that were given on the command line.
bool knows_its_checks(const Outcome &outcome) {
  return !outcome.check_arguments.empty() || outcome.project_arguments.empty() ||
         outcome.project_arguments.starts_with("--config ");
}

/// If not, the program is its own widened copy, and `check` refuses to compare the two.
bool leaves_some_narrow(const Model &model, const Vector &vector) {
  return std::ranges::any_of(model.variables, [&](const Variable &variable) {
    const Unit &unit = model.units[variable.unit];
    return !is_compute(unit) && !unit.pin && vector[variable.unit] != Format::fp64;
  });
}

} // namespace

std::string check_arguments(const ConfigOptions &options) {
  std::vector<std::string> words;
  if (options.rel) words.insert(words.end(), {"--rel", fmt::format("{}", *options.rel)});
  if (options.abs) words.insert(words.end(), {"--abs", fmt::format("{}", *options.abs)});
  for (const std::string &result : options.results) words.insert(words.end(), {"--result", result});
  for (const std::string &file : options.ignore_files) words.insert(words.end(), {"--ignore-file", file});
  if (options.args) words.insert(words.end(), {"--args", *options.args});
  return quote_words(words);
}

std::string trial_commands(const Outcome &outcome, const std::filesystem::path &folder, int trial) {
  const std::string file = fmt::format("trial-{}.toml", trial);
  std::string text = command_line(
      {"report --out", quote_words(std::vector<std::string>{folder}), fmt::format("--trial {} >", trial), file});
  if (!outcome.trials[trial].passed) return text;

  const std::string with_switch = outcome.switch_macro.empty() ? "" : "--switch " + outcome.switch_macro;
  // A widened program is held against the copy in which everything is wide, which `check` makes when it has no vector.
  const bool checks = knows_its_checks(outcome);
  const bool is_repair = outcome.widened && !outcome.float_build;
  if (checks && !is_repair)
    text += " &&\n" + command_line({"check --vector", file, outcome.check_arguments, outcome.project_arguments});
  text += " &&\n" + command_line({"apply --vector", file, "--in-place", with_switch, outcome.project_arguments});
  if (checks && is_repair && leaves_some_narrow(outcome.model, outcome.trials[trial].vector))
    text += " &&\n" + command_line({"check", outcome.check_arguments, outcome.project_arguments});
  return text;
}

} // namespace mixtune
