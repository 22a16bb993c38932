#include "tool/build/builders/dependencies.h"

#include "support/files.h"
#include "support/parallel.h"
#include "support/paths.h"
#include "support/words.h"
#include "tool/build/compiler/compiler.h"
#include "tool/build/compiler/fingerprint.h"

namespace mixtune {

namespace fs = std::filesystem;

std::vector<Dependencies> find_dependencies(const Recipe &recipe, int jobs) {
  std::vector<Dependencies> all(recipe.commands.size());
  parallel_for(all.size(), jobs, [&](std::size_t i) {
    for (const fs::path &file : included_files(recipe.commands[i], through_cache(recipe.cache, recipe.tree))) {
      all[i].named.push_back(recipe.commands[i].directory / file);
      const fs::path real = fs::weakly_canonical(all[i].named.back());
      if (is_under(real, recipe.root)) all[i].editable.insert(real.lexically_relative(recipe.root));
    }
  });
  return all;
}

std::string build_identity(const Recipe &recipe, const std::vector<Dependencies> &dependencies, const Built &original) {
  const auto anywhere = [&](const std::string &text) { return relocate(text, recipe.root, "/root") + '\n'; };
  std::string facts = compiler_version(recipe.commands.front()) + code_fingerprint(original.program);
  for (const CompileCommand &command : recipe.commands) facts += anywhere(quote_words(command.arguments));
  facts += anywhere(quote_words(recipe.link.arguments));
  std::set<fs::path> files;
  for (const Dependencies &each : dependencies) files.insert(each.named.begin(), each.named.end());
  for (const fs::path &file : files) facts += hash_text(anywhere(read_file(file)));
  return hash_text(facts);
}

std::set<std::string> switch_edits(const fs::path &root, const fs::path &pristine, const Edits &from, const Edits &to) {
  std::set<std::string> written;
  for (const auto &[path, text] : from)
    if (!to.contains(path) && fs::exists(pristine / path))
      write_file(root / *written.insert(path).first, read_file(pristine / path));
  for (const auto &[path, text] : to)
    if (!from.contains(path) || from.at(path) != text) {
      // The file may be one that only another configuration reads.
      fs::create_directories((root / path).parent_path());
      write_file(root / *written.insert(path).first, text);
    }
  return written;
}

} // namespace mixtune
