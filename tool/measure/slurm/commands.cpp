#include "tool/measure/slurm/commands.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

namespace mixtune {

std::vector<std::string> without_variables(std::span<const std::string_view> prefixes,
                                           const std::vector<std::string> &command) {
  std::vector<std::string> words{"env"};
  for (char **entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (std::ranges::any_of(prefixes, [&](std::string_view prefix) { return variable.starts_with(prefix); }))
      words.insert(words.end(), {"-u", std::string(variable.substr(0, variable.find('=')))});
  }
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

Captured ask_slurm(Command command) {
  // A filter would hide mixtune's jobs. Most of SBATCH_* describe the request, which is the user's to make.
  constexpr std::array<std::string_view, 5> unwanted{"SQUEUE_", "SCANCEL_",
                                                     "SLURM_CLUSTERS=", "SBATCH_WAIT=", "SBATCH_ARRAY_INX="};
  constexpr int not_found_by_env = 127;
  const std::string name = command.arguments.front();
  command.arguments = without_variables(unwanted, command.arguments);
  Captured run = capture(command);
  if (run.exit.ending == Ending::not_started || run.exit.code == not_found_by_env) throw missing_command(name);
  return run;
}

Error missing_command(const std::string &name) {
  return {Status::usage, fmt::format("cannot run '{}'", name), {}, "--executor slurm needs Slurm's commands in PATH"};
}

// The exit status is 1 for every failure.
bool went_unanswered(const Captured &run) {
  return !run.exit.succeeded() &&
         RE2::PartialMatch(run.errors, "Socket timed out|Unable to contact slurm controller|Zero Bytes were");
}

std::string chosen_clusters(const std::vector<std::string> &options) {
  std::string clusters;
  for (const char *name : {"SBATCH_CLUSTERS", "SLURM_CLUSTERS"})
    if (const char *value = std::getenv(name)) clusters = value;
  const RE2 joined("(?:--clusters?=|-M)(.+)");
  const RE2 apart("--clusters?|-M");
  for (std::size_t i = 0; i < options.size(); ++i)
    if (!RE2::FullMatch(options[i], joined, &clusters) && i > 0 && RE2::FullMatch(options[i - 1], apart))
      clusters = options[i];
  return clusters;
}

} // namespace mixtune
