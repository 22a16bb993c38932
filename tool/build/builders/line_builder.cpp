#include "tool/build/builders/line_builder.h"

#include "support/error.h"
#include "support/files.h"
#include "support/parallel.h"
#include "support/paths.h"
#include "support/words.h"
#include "tool/build/builders/dependencies.h"
#include "tool/build/builders/outside.h"
#include "tool/build/compiler/compiler.h"
#include "tool/build/compiler/fingerprint.h"

#include <algorithm>
#include <atomic>
#include <fmt/format.h>
#include <mutex>
#include <semaphore>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// Makes absolute paths into the root relative, so that in a copy they lead to the copy.
std::vector<std::string> movable_flags(std::vector<std::string> flags, const Config &config) {
  for (std::string &flag : flags)
    for (const std::string prefix : {"", "-I", "-isystem", "-iquote", "-idirafter"}) {
      if (!flag.starts_with(prefix + "/")) continue;
      const fs::path real = fs::weakly_canonical(flag.substr(prefix.size()));
      if (is_under(real, config.root)) flag = prefix + real.lexically_relative(config.folder).string();
    }
  return flags;
}

/// Makes `named` lead in `tree` to a copy of the file, through the same folders and links.
void copy_with_its_way(const fs::path &named, const fs::path &tree) {
  fs::path at = "/";
  for (const fs::path &step : named.relative_path()) {
    const fs::path real = fs::canonical(at / step);
    fs::create_directories(mirrored(tree, fs::is_directory(real) ? real : real.parent_path()));
    if (fs::is_symlink(at / step) && !fs::is_symlink(mirrored(tree, at / step)))
      fs::create_symlink(mirrored(tree, real), mirrored(tree, at / step));
    at = real;
  }
  if (!fs::exists(mirrored(tree, at))) write_file(mirrored(tree, at), read_file(at));
}

class LineBuilder final : public Builder {
public:
  LineBuilder(const Config &config, fs::path scratch)
      : config_(config), scratch_(std::move(scratch)), compiler_(config.build.compiler), free_jobs_(config.jobs) {
    if (compiler_.find('/') != std::string::npos) compiler_ = config.folder / compiler_;
    arguments_ = CompilerOptions().sort(compiler_, config.build.flags, config.folder);
    arguments_.flags = movable_flags(arguments_.flags, config);
    const Arguments wrapper = wrapper_arguments(compiler_, config.folder);
    arguments_.flags.insert(arguments_.flags.end(), wrapper.flags.begin(), wrapper.flags.end());
    recipe_ = {.root = config.root,
               .link = {.directory = config.folder, .arguments = arguments_.libraries},
               .cache = BuildCache(config)};
    recipe_.link.arguments.insert(recipe_.link.arguments.end(), wrapper.libraries.begin(), wrapper.libraries.end());
    recipe_.linker = arguments_.flags;
    recipe_.linker.insert(recipe_.linker.begin(), compiler_);
    for (const std::string &source : config.build.sources)
      recipe_.commands.push_back(compile_command(compiler_, arguments_, source, config.folder));
  }

  const Recipe &recipe() override { return recipe_; }

  Outside outside() override {
    Arguments link = arguments_;
    link.sources = config_.build.sources;
    return find_outside(config_, config_.root,
                        {.commands = recipe_.commands,
                         .objects = std::vector<fs::path>(recipe_.commands.size()),
                         .program = link_target(compiler_, link, config_.folder)});
  }

  std::string identity() override {
    const Built &built = original();
    return build_identity(recipe_, dependencies_, built);
  }

  const Built &original() override {
    if (original_.succeeded()) return original_;
    dependencies_ = find_dependencies(recipe_, config_.jobs);
    fs::create_directories(scratch_ / "objects");
    original_ = build_in(make_tree("original"), {}, scratch_ / "objects", recipe_.cache);
    if (!original_.succeeded())
      throw Error(Status::original_failed, "the original program does not build:" + excerpt(original_.log),
                  config_.build.place,
                  original_.log.find("undefined reference") == std::string::npos
                      ? "the first command was: " + quote_words(recipe_.commands.front().arguments)
                      : "name every source file, and add the libraries that they need, such as -lm, to the flags");
    return original_;
  }

  [[nodiscard]] double seconds_saved() const override { return seconds_saved_; }

  Built build(int lane, const Edits &edits) override {
    std::unique_lock lock(mutex_);
    Lane &state = lanes_[lane];
    lock.unlock();
    if (state.tree.empty()) state.tree = make_tree(fmt::format("lane-{}", lane));
    switch_edits(mirrored(state.tree, config_.root), mirrored(scratch_ / "original/tree", config_.root), state.edits,
                 edits);
    state.edits = edits;
    // The lanes share their objects already, and a later command seldom builds the same candidate.
    return build_in(state.tree, edits, scratch_ / "objects", BuildCache());
  }

  Built build_clean(const std::function<void(const fs::path &)> &change) override {
    fs::remove_all(scratch_ / "clean");
    const fs::path tree = make_tree("clean");
    change(mirrored(tree, config_.root));
    return build_in(tree, {}, tree.parent_path(), BuildCache());
  }

  void link_also(const std::vector<std::string> &flags) override {
    for (std::vector<std::string> *libraries : {&arguments_.libraries, &recipe_.link.arguments})
      libraries->insert(libraries->end(), flags.begin(), flags.end());
  }

  Recipe clean_recipe() override {
    const fs::path tree = scratch_ / "clean/tree";
    Recipe recipe{.root = mirrored(tree, config_.root), .link = recipe_.link, .linker = recipe_.linker};
    recipe.link.directory = mirrored(tree, config_.folder);
    for (const std::string &source : config_.build.sources)
      recipe.commands.push_back(compile_command(compiler_, arguments_, source, mirrored(tree, config_.folder)));
    return recipe;
  }

private:
  struct Lane {
    fs::path tree;
    Edits edits;
  };

  [[nodiscard]] fs::path make_tree(const std::string &name) const {
    fs::path tree = scratch_ / name / "tree";
    fs::create_directories(mirrored(tree, config_.folder));
    // An include folder that holds nothing of use must still exist, for "../header.h" and -Wmissing-include-dirs.
    for (const std::string &flag : arguments_.flags)
      if (flag.size() > 2 && flag.starts_with("-I") && flag[2] != '/' && fs::is_directory(config_.folder / &flag[2]))
        fs::create_directories(mirrored(tree, fs::canonical(config_.folder / &flag[2])));
    for (const Dependencies &each : dependencies_)
      for (const fs::path &named : each.named)
        if (named.native().starts_with((config_.folder / "").native()) || is_under(named, config_.root))
          copy_with_its_way(named, tree);
    return tree;
  }

  [[nodiscard]] std::string object_name(std::size_t source, const Edits &edits) const {
    std::string key;
    for (const auto &[path, text] : edits)
      if (dependencies_[source].editable.contains(path)) key += path + hash_text(text);
    // An edited file may include one that the original does not read.
    if (!key.empty())
      for (const auto &[path, text] : edits)
        if (std::ranges::none_of(dependencies_, [&](const Dependencies &each) { return each.editable.contains(path); }))
          key += path + hash_text(text);
    return fmt::format("{}-{}.o", source, hash_text(key));
  }

  /// Returns the compiler's log if it fails.
  std::optional<std::string> compile(std::size_t source, const fs::path &tree, const fs::path &object,
                                     const BuildCache &cache) {
    if (fs::exists(object)) return std::nullopt;
    CompileCommand command = recipe_.commands[source];
    command.directory = mirrored(tree, config_.folder);
    // Another lane may be making the same object, so it only gets its name once it is whole.
    const fs::path partial = tree / fmt::format("mixtune-{}.o", source);
    free_jobs_.acquire();
    const std::shared_ptr<void> job(nullptr, [&](void *) { free_jobs_.release(); });
    const auto [compiled, seconds_saved] = cache.build(compiler_process(command, {"-o", partial}), tree);
    seconds_saved_ += seconds_saved;
    if (!compiled.exit.succeeded()) return compiled.output;
    fs::rename(partial, object);
    return std::nullopt;
  }

  Built build_in(const fs::path &tree, const Edits &edits, const fs::path &object_folder, const BuildCache &cache) {
    std::vector<std::string> objects(recipe_.commands.size());
    std::vector<std::optional<std::string>> failures(objects.size());
    parallel_for(objects.size(), config_.jobs, [&](std::size_t i) {
      objects[i] = object_folder / object_name(i, edits);
      failures[i] = compile(i, tree, objects[i], cache);
    });
    cache.trim();
    for (const std::optional<std::string> &log : failures)
      if (log) return {.log = *log};

    const fs::path program = tree.parent_path() / fs::path(config_.build.sources.front()).stem().concat(".out");
    CompileCommand link{.directory = mirrored(tree, config_.folder), .arguments = {compiler_, "-o", program}};
    for (const std::vector<std::string> &words : {objects, arguments_.libraries})
      link.arguments.insert(link.arguments.end(), words.begin(), words.end());
    const Captured linked = run_compiler(link, arguments_.flags);
    if (!linked.exit.succeeded()) return {.log = linked.output};
    return {.program = program, .fingerprint = fingerprint(program)};
  }

  const Config &config_;
  fs::path scratch_;
  Arguments arguments_;
  std::string compiler_;
  Recipe recipe_;
  std::vector<Dependencies> dependencies_;
  Built original_;
  std::atomic<double> seconds_saved_ = 0;
  std::mutex mutex_;
  std::map<int, Lane> lanes_;
  std::counting_semaphore<> free_jobs_;
};

} // namespace

std::unique_ptr<Builder> make_line_builder(const Config &config, const fs::path &scratch) {
  return std::make_unique<LineBuilder>(config, scratch);
}

} // namespace mixtune
