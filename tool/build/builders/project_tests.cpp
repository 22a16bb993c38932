#include "tool/build/builders/project_tests.h"

#include "support/paths.h"
#include "support/process/scratch.h"
#include "support/words.h"
#include "tool/build/builders/build_cache.h"
#include "tool/build/builders/tree_copy.h"
#include "tool/build/builders/twin_libraries.h"
#include "tool/build/compiler/added_flags.h"

#include <fmt/format.h>

namespace mixtune {

TestRun run_project_tests(const Config &config, const std::filesystem::path &folder,
                          const std::function<void(const std::filesystem::path &)> &change, double time_limit,
                          const std::vector<std::string> &link_flags) {
  const std::filesystem::path tree = folder / "tree";
  copy_tree(config, tree);
  change(mirrored(tree, config.root));
  TestRun result;
  for (const std::string &command : {config.build.command, config.build.test}) {
    if (command.empty()) continue;
    // The tests may not bear the library that leads compilers to the cache.
    const BuildCache cache = command == config.build.test ? BuildCache() : BuildCache(config);
    const auto [run, seconds_saved] =
        cache.build({.arguments = shell_command(point_at_copy(command, config, tree)),
                     .directory = mirrored(tree, config.folder),
                     .environment = with_added_flags(environment_for_linking(link_flags, folder), config.build, folder),
                     .limits = {.seconds = time_limit},
                     .confined = Confined::watched},
                    tree);
    result.seconds += run.exit.seconds + seconds_saved;
    if (run.exit.succeeded()) continue;
    require_scratch_space(run.output);
    result.failure = fmt::format("'{}' {}{}", command, describe(run.exit), excerpt(relocate(run.output, tree, ""), 6));
    break;
  }
  remove_tree(tree);
  return result;
}

} // namespace mixtune
