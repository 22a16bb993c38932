#include "tool/build/builders/named_configurations.h"

#include "support/error.h"
#include "support/paths.h"
#include "support/words.h"
#include "tool/build/builders/staged_copies.h"

#include <fmt/format.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

void link_shared_files(const fs::path &tree, const fs::path &main_tree) {
  std::vector<fs::path> shared;
  for (const fs::directory_entry &entry :
       fs::recursive_directory_iterator(tree, fs::directory_options::skip_permission_denied))
    if (!entry.is_symlink() && are_alike(entry, main_tree / entry.path().lexically_relative(tree)))
      shared.push_back(entry);
  for (const fs::path &file : shared) {
    fs::remove(file);
    fs::create_symlink(main_tree / file.lexically_relative(tree), file);
  }
}

std::vector<CompileCommand> record_variant(Config config, const BuildVariant &variant, const Recipe &main,
                                           const fs::path &folder) {
  config.build.command = variant.command;
  config.build.compile_commands.clear();
  config.build.place = variant.place;
  if (!variant.program.empty()) config.build.program = variant.program;
  fs::create_directories(folder);
  try {
    const Recipe recipe = make_builder(config, folder)->recipe();
    link_shared_files(recipe.tree, main.tree);
    return recipe.commands;
  } catch (const Error &error) {
    if (error.place() != variant.place) throw;
    throw Error(error.status(), fmt::format("in this configuration of [[build.also]], {}", error.what()), variant.place,
                error.hint() + "; leave out a configuration that cannot be built on this machine");
  }
}

} // namespace

std::vector<Configuration> record_named_configurations(const Config &config, Builder &main) {
  std::vector<Configuration> all;
  for (const BuildVariant &variant : config.build.also) {
    Configuration &each = all.emplace_back();
    each.flags = variant.flags;
    each.name = variant.command.empty() ? quote_words(variant.flags) : variant.command;
    if (variant.command.empty()) continue;
    // No copy of the project has a folder of this name.
    const fs::path folder = main.recipe().root / "mixtune-out" / fmt::format("also-{}", all.size());
    each.commands = record_variant(config, variant, main.recipe(), folder);
  }
  return all;
}

} // namespace mixtune
