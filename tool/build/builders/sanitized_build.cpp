#include "tool/build/builders/sanitized_build.h"

#include "support/parallel.h"
#include "support/words.h"
#include "tool/build/compiler/compiler.h"

#include <fmt/format.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// The program goes on after a report, so that one which the original has too does not hide a later one. gcc leaves
/// float-cast-overflow out of "undefined", and it is the check that narrowing trips most easily.
std::vector<std::string> sanitizer_flags() {
  return {"-fsanitize=address,undefined,float-cast-overflow", "-fsanitize-recover=all", "-fno-lto"};
}

Captured compile_sanitized(const CompileCommand &command, const fs::path &object) {
  std::vector<std::string> more = sanitizer_flags();
  // The checks keep loops from being vectorised anyway, and -O1 compiles sooner.
  const auto optimises = [](const std::string &flag) { return flag.starts_with("-O") && flag != "-O0"; };
  if (std::ranges::any_of(command.arguments, optimises)) more.emplace_back("-O1");
  more.insert(more.end(), {"-g1", "-fno-omit-frame-pointer", "-U_FORTIFY_SOURCE", "-w", "-o", object});
  return run_compiler(command, more);
}

Captured link_sanitized(const Recipe &recipe, const std::vector<std::string> &objects, const fs::path &archive,
                        const fs::path &program) {
  CompileCommand link{.directory = recipe.link.directory, .arguments = recipe.linker};
  // What came from a library goes into one, so that the linker again takes only the members that it needs.
  std::vector<std::string> archiver{"ar", "qcs", archive};
  for (std::size_t i = 0; i < objects.size(); ++i)
    (recipe.in_library.contains(i) ? archiver : link.arguments).push_back(objects[i]);
  std::vector<std::string> libraries = recipe.link.arguments;
  std::erase_if(libraries, [](const std::string &word) { return is_one_of(word, {"-static", "-static-pie", "-s"}); });
  if (!recipe.in_library.empty()) {
    if (Captured archived = capture({.arguments = archiver}, true); !archived.exit.succeeded()) return archived;
    libraries.insert(libraries.begin(), {archive, "-Wl,--as-needed"});
  }
  for (const std::vector<std::string> &words : {libraries, sanitizer_flags()})
    link.arguments.insert(link.arguments.end(), words.begin(), words.end());
  return run_compiler(link, {"-o", program});
}

} // namespace

Built build_sanitized(const Recipe &recipe, const fs::path &plain, const fs::path &folder, int jobs) {
  std::vector<std::string> objects(recipe.commands.size());
  std::vector<Captured> steps(objects.size());
  parallel_for(objects.size(), jobs, [&](std::size_t i) {
    objects[i] = folder / fmt::format("{}.o", i);
    steps[i] = compile_sanitized(recipe.commands[i], objects[i]);
  });
  for (const Captured &step : steps)
    if (!step.exit.succeeded()) return {.log = step.output};
  const fs::path program = fs::weakly_canonical(plain).concat(".sanitized");
  const Captured linked = link_sanitized(recipe, objects, folder / "members.a", program);
  return linked.exit.succeeded() ? Built{.program = program} : Built{.log = linked.output};
}

} // namespace mixtune
