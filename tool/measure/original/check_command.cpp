#include "tool/measure/original/check_command.h"

#include "support/error.h"
#include "support/paths.h"
#include "support/process/confinement.h"
#include "support/process/refused_writes.h"
#include "support/words.h"
#include "tool/run/runner.h"

#include <algorithm>
#include <re2/re2.h>

namespace mixtune {
namespace {

/// What it names by relative paths. The results that it compares are passed as they are.
Input files_named_in(const Config &config, std::string command) {
  RE2::GlobalReplace(&command, RE2(R"([\s;|&<>()'"]+)", RE2::Latin1), " ");
  Input input{.args = split_words(command), .place = config.file};
  std::erase_if(input.args, [](const std::string &word) { return word.starts_with('/'); });
  return input;
}

} // namespace

Captured run_check_command(const Config &config, const std::string &command, const Limits &limits) {
  Command process{
      .arguments = shell_command(command), .directory = config.folder, .limits = limits, .confined = Confined::watched};
  const auto in_project = [&](const RefusedWrite &write) { return is_under(write.path, config.root); };
  const bool watched = kernel_protection().watcher;
  Captured run = watched ? capture_quietly(process, true) : Captured{};
  if (!watched || std::ranges::any_of(run.exit.writes.refused, in_project)) {
    const Scratch tree;
    RunFolder folder(config, files_named_in(config, command), tree.path());
    process.arguments = shell_command(folder.translate(command));
    process.directory = folder.path();
    for (run = capture_quietly(process, true); folder.take_in_what_was_needed({}); run = capture_quietly(process, true))
      folder.reset();
  }
  const std::vector<RefusedWrite> &refused = run.exit.writes.refused;
  if (!run.exit.succeeded() && !refused.empty())
    throw Error(Status::original_failed, "a check's command " + describe(refused), config.file, how_to_allow(refused));
  warn_of_refusals(process, refused);
  return run;
}

} // namespace mixtune
