#include "tool/measure/profile/clang_build.h"

#include "passes/profile/profile.h"
#include "support/files.h"
#include "support/parallel.h"
#include "support/paths.h"
#include "support/words.h"
#include "tool/build/compiler/clang.h"
#include "tool/build/compiler/compiler.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

fs::path object_path(const fs::path &folder, std::size_t command) { return folder / fmt::format("{}.o", command); }

std::vector<std::string> toolchain_of(const CompileCommand &command) {
  return toolchain_flags([&](const std::string &flag) {
    const Captured run =
        run_compiler({.directory = command.directory, .arguments = {command.arguments.front()}}, {flag});
    return run.exit.succeeded() ? std::optional(run.output) : std::nullopt;
  });
}

Captured link_objects(const Recipe &recipe, const std::vector<std::string> &toolchain, const fs::path &folder) {
  CompileCommand link{.directory = folder,
                      .arguments = {find_clang().program, "--driver-mode=g++", "-pthread", "-o", "profiled"}};
  link.arguments.insert(link.arguments.end(), toolchain.begin(), toolchain.end());
  for (std::size_t i = 0; i < recipe.commands.size(); ++i) {
    link.arguments.push_back(object_path(folder, i));
    for (const std::string &flag : clang_flags(recipe.commands[i]))
      if (flag == "-fopenmp" || flag == "-ffast-math" || flag.starts_with("-mcmodel")) link.arguments.push_back(flag);
  }
  link.arguments.push_back(installation_prefix() / profile_runtime_path);
  // The objects take the place of the build's own shared libraries.
  if (!recipe.in_library.empty()) link.arguments.emplace_back("-Wl,--as-needed");
  return run_compiler(link, recipe.link.arguments);
}

/// A file is remapped under whichever name it is reached by. A new one can only be laid over the file system.
std::vector<std::string> overlay_flags(const fs::path &root, const Edits &edits, const fs::path &folder) {
  std::vector<std::string> flags;
  nlohmann::json added = nlohmann::json::array();
  for (const auto &[path, text] : edits) {
    const fs::path edited = folder / fmt::format("edited-{}", flags.size() + added.size());
    write_file(edited, text);
    if (fs::exists(root / path))
      flags.insert(flags.end(), {"-Xclang", "-remap-file", "-Xclang", (root / path).string() + ";" + edited.string()});
    else
      added.push_back({{"type", "file"}, {"name", root / path}, {"external-contents", edited}});
  }
  if (added.empty()) return flags;
  write_file(folder / "overlay.json", nlohmann::json{{"version", 0}, {"roots", added}}.dump());
  flags.insert(flags.end(), {"-ivfsoverlay", folder / "overlay.json"});
  return flags;
}

} // namespace

Built build_with_plugin(Workspace &workspace, const Recipe &recipe, std::vector<std::string> (*flags)(const fs::path &),
                        const std::map<std::string, std::string> &environment, const Edits &edits) {
  const fs::path plugin = installation_prefix() / profile_plugin_path;
  if (!fs::exists(plugin)) return {.log = "this mixtune was built without its profiler"};
  const fs::path &clang = find_clang().program;
  const fs::path folder = workspace.new_folder("profile");
  const std::vector<std::string> toolchain = toolchain_of(recipe.commands.front());
  const std::vector<std::string> overlay = overlay_flags(recipe.root, edits, folder);
  std::vector<Captured> compiled(recipe.commands.size());
  parallel_for(compiled.size(), workspace.config().jobs, [&](std::size_t i) {
    const CompileCommand &command = recipe.commands[i];
    Command process{.arguments = {clang}, .directory = command.directory, .environment = build_environment()};
    process.environment.insert(environment.begin(), environment.end());
    for (const std::vector<std::string> &words : {toolchain,
                                                  clang_flags(command),
                                                  flags(plugin),
                                                  overlay,
                                                  {"-fPIC", "-c", command.file, "-o", object_path(folder, i)}})
      process.arguments.insert(process.arguments.end(), words.begin(), words.end());
    compiled[i] = capture(process, true);
  });
  const auto failed = std::ranges::find_if(compiled, [](const Captured &each) { return !each.exit.succeeded(); });
  if (failed != compiled.end()) return {.log = "Clang cannot build the program:" + excerpt(failed->output, 1)};
  const Captured linked = link_objects(recipe, toolchain, folder);
  if (!linked.exit.succeeded()) return {.log = "Clang cannot link the program:" + excerpt(linked.output, 1)};
  return {.program = folder / "profiled"};
}

} // namespace mixtune
