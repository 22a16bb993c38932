#include "tool/build/builders/command_builder.h"

#include "support/error.h"
#include "support/files.h"
#include "support/parallel.h"
#include "support/paths.h"
#include "support/process/scratch.h"
#include "support/words.h"
#include "tool/build/builders/build_log.h"
#include "tool/build/builders/dependencies.h"
#include "tool/build/builders/outside.h"
#include "tool/build/builders/pragma_macros.h"
#include "tool/build/builders/staged_copies.h"
#include "tool/build/builders/tree_copy.h"
#include "tool/build/builders/twin_libraries.h"
#include "tool/build/compiler/added_flags.h"
#include "tool/build/compiler/compiler.h"
#include "tool/build/compiler/fingerprint.h"
#include "tool/build/own_libraries.h"

#include <algorithm>
#include <fmt/format.h>
#include <mutex>
#include <re2/re2.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

class CommandBuilder final : public Builder {
public:
  CommandBuilder(const Config &config, fs::path scratch)
      : config_(config), scratch_(std::move(scratch)), first_tree_(scratch_ / "original"), cache_(config) {
    if (!is_under(config.folder / config.build.program, config.root))
      throw Error(Status::usage, "'program' lies outside the tree that is copied and built", config.build.place,
                  R"(if the project starts in a folder above, say so, as in root = "..")");
  }

  const Recipe &recipe() override {
    original();
    return recipe_;
  }

  Outside outside() override {
    original();
    return find_outside(config_, recipe_.root, steps_);
  }

  std::string identity() override {
    const Built &built = original();
    return build_identity(recipe_, dependencies(), built);
  }

  const Built &original() override {
    if (original_.succeeded()) return original_;
    const std::vector<Execution> executions = build_and_watch();
    steps_ = config_.build.compile_commands.empty()
                 ? steps_for_program(executions, executions, program_in(first_tree_))
                 : steps_for_program(given_commands(), executions, program_in(first_tree_));
    if (!config_.build.compile_commands.empty() && !config_.build.added_flags.empty())
      for (CompileCommand &command : steps_.commands)
        command.arguments = with_flags(command.arguments, config_.build.added_flags);
    // Clang would load such a file in place of the header that -include names.
    for (const PrecompiledHeader &header : steps_.precompiled) remove_made_file(header.file, first_tree_);
    check_commands();
    follow_staged_copies(executions);
    recipe_ = {.root = mirrored(first_tree_, config_.root),
               .commands = steps_.commands,
               .link = steps_.link,
               .linker = steps_.program.linker,
               .in_library = steps_.in_library,
               .wrapped = steps_.wrapped,
               .tree = first_tree_,
               .cache = cache_};
    original_ = result_in(first_tree_, {});
    return original_;
  }

  [[nodiscard]] double seconds_saved() const override { return seconds_saved_; }

  Built build(int lane, const Edits &edits) override {
    std::unique_lock lock(mutex_);
    const std::vector<Dependencies> &reads = dependencies();
    const bool fresh = !lanes_.contains(lane);
    Edits &current = lanes_[lane];
    lock.unlock();

    const fs::path tree = scratch_ / fmt::format("lane-{}", lane);
    const fs::path root = mirrored(tree, config_.root);
    if (fresh) copy_tree(config_, tree);
    const std::set<std::string> written = switch_edits(root, recipe_.root, current, edits);
    current = edits;
    refresh_copies(copies_, tree);
    // Many Makefiles do not know their headers, so whatever an edit reaches is made out of date here.
    for (std::size_t i = 0; i < reads.size(); ++i)
      if (std::ranges::any_of(written, [&](const std::string &path) { return reads[i].editable.contains(path); }))
        invalidate(i, tree);
    for (std::size_t i = 0; i < precompiled_reads_.size(); ++i)
      if (std::ranges::any_of(written,
                              [&](const std::string &path) { return precompiled_reads_[i].editable.contains(path); }))
        remove_made_file(steps_.precompiled[i].file, tree);

    Built built = build_in(tree, cache_);
    for (const auto &[path, text] : edits)
      if (!fs::exists(root / path) || read_file(root / path) != text)
        return {.log = fmt::format("{}: error: the build writes this file itself", path)};
    return built;
  }

  Built build_clean(const std::function<void(const fs::path &)> &change) override {
    const fs::path tree = scratch_ / "clean";
    remove_tree(tree);
    copy_tree(config_, tree);
    change(mirrored(tree, config_.root));
    Built built = build_in(tree, BuildCache());
    for (const PrecompiledHeader &header : steps_.precompiled) remove_made_file(header.file, tree);
    link_to_origins(copies_, tree);
    place_stand_ins(stand_ins_, tree);
    return built;
  }

  void link_also(const std::vector<std::string> &flags) override {
    original();
    recipe_.link.arguments.insert(recipe_.link.arguments.end(), flags.begin(), flags.end());
    fs::create_directories(scratch_ / "linkers");
    environment_ = environment_for_linking(flags, scratch_ / "linkers");
  }

  Recipe clean_recipe() override {
    const auto move = [&](std::string &text) { text = relocate(text, first_tree_, scratch_ / "clean"); };
    Recipe recipe = recipe_;
    recipe.tree = scratch_ / "clean";
    recipe.cache = {};
    recipe.root = mirrored(recipe.tree, config_.root);
    for (CompileCommand &command : recipe.commands) {
      move(command.directory);
      move(command.file);
      std::ranges::for_each(command.arguments, move);
    }
    move(recipe.link.directory);
    recipe.wrapped = relocate(recipe.wrapped, first_tree_, scratch_ / "clean");
    std::ranges::for_each(recipe.link.arguments, move);
    std::ranges::for_each(recipe.linker, move);
    return recipe;
  }

private:
  [[nodiscard]] fs::path program_in(const fs::path &tree) const {
    return mirrored(tree, config_.folder / config_.build.program);
  }

  [[nodiscard]] fs::path counterpart(const fs::path &file, const fs::path &tree) const {
    return tree / file.lexically_normal().lexically_relative(first_tree_);
  }

  const std::vector<Dependencies> &dependencies() {
    if (!dependencies_.empty()) return dependencies_;
    Recipe headers{.root = recipe_.root};
    for (const PrecompiledHeader &header : steps_.precompiled) headers.commands.push_back(header.command);
    precompiled_reads_ = find_dependencies(headers, config_.jobs);
    return dependencies_ = find_dependencies(recipe_, config_.jobs);
  }

  CachedBuild run_build(const fs::path &tree, const BuildCache &cache,
                        std::map<std::string, std::string> environment = {}) const {
    // A link stays: it is the file behind it that the build makes.
    const fs::path program = fs::weakly_canonical(program_in(tree));
    if (is_under(program, tree) && fs::is_regular_file(program) && !fingerprint(program).empty()) fs::remove(program);
    environment.insert(environment_.begin(), environment_.end());
    const Command command{.arguments = shell_command(point_at_copy(config_.build.command, config_, tree)),
                          .directory = mirrored(tree, config_.folder),
                          .environment = with_added_flags(environment, config_.build, scratch_),
                          .limits = {.seconds = time_limit_},
                          .confined = Confined::watched};
    CachedBuild built = cache.build(command, tree);
    cache.trim();
    return built;
  }

  /// run_build() removes the program first, so one that is there is new.
  [[nodiscard]] bool fails_after_building(const Captured &run, const fs::path &tree) const {
    static const RE2 compiler_error(R"(\d\)?: (?:fatal )?error\b|undefined (?:reference|symbol))", RE2::Latin1);
    return !run.exit.succeeded() && fs::is_regular_file(program_in(tree)) && !fingerprint(program_in(tree)).empty() &&
           !RE2::PartialMatch(run.output, compiler_error);
  }

  std::vector<Execution> build_and_watch() {
    copy_tree(config_, first_tree_);
    const fs::path recording = scratch_ / "recording";
    const auto [run, seconds_saved] = run_build(first_tree_, cache_, recording_environment(recording));
    if (fails_after_building(run, first_tree_))
      throw Error(
          Status::original_failed,
          fmt::format("'{}' makes the original program, and then a later step fails: it {}{}", config_.build.command,
                      describe(run.exit), excerpt(relocate(run.output, first_tree_, ""))),
          config_.build.place, "let 'command' only build the program; if that step runs tests, they belong in 'test'");
    if (!run.exit.succeeded())
      throw Error(Status::original_failed,
                  fmt::format("the original program does not build: '{}' {}{}", config_.build.command,
                              describe(run.exit), excerpt(relocate(run.output, first_tree_, ""))),
                  config_.build.place,
                  fmt::format(R"(it ran in a copy of {}; if it needs files from above, set root = "..")",
                              config_.root.string()));
    if (!fs::is_regular_file(program_in(first_tree_)))
      throw Error(Status::original_failed,
                  fmt::format("'{}' did not make '{}'", config_.build.command, config_.build.program),
                  config_.build.place, "'program' is the executable's path from the configuration's folder");
    // A build may run what it has just compiled, and a candidate may loop for ever.
    time_limit_ = 120 + (20 * (run.exit.seconds + seconds_saved));
    seconds_saved_ = seconds_saved;
    return read_executions(recording);
  }

  [[nodiscard]] std::vector<Execution> given_commands() const {
    const fs::path named = config_.folder / config_.build.compile_commands;
    const fs::path copy = mirrored(first_tree_, named);
    return parse_compilation_database(point_at_copy(read_file(fs::exists(copy) ? copy : named), config_, first_tree_),
                                      config_.build.compile_commands);
  }

  void check_commands() const {
    const auto in_copy = [&](const CompileCommand &command) { return is_under(command.file, first_tree_); };
    if (std::ranges::none_of(steps_.commands, in_copy))
      throw Error(Status::usage,
                  config_.build.compile_commands.empty()
                      ? fmt::format("'{}' compiled no C or C++ file of this tree", config_.build.command)
                      : fmt::format("'{}' lists no C or C++ file of this tree", config_.build.compile_commands),
                  config_.build.place, "the command must compile the program from its sources, under this folder");
    for (const CompileCommand &command : steps_.commands)
      if (!in_copy(command) && is_under(fs::weakly_canonical(command.file), config_.root))
        throw Error(Status::usage, fmt::format("the build compiles {} itself, and not its copy", command.file),
                    config_.build.place, "let the build find its sources by relative paths");
  }

  /// Other targets count too, since what they read keeps its types.
  [[nodiscard]] std::set<fs::path> files_read() const {
    std::vector<CompileCommand> commands = steps_.commands;
    for (const Compilation &other : steps_.not_analysed) commands.push_back(other.command);
    std::set<fs::path> files;
    std::mutex adding;
    parallel_for(commands.size(), config_.jobs, [&](std::size_t i) {
      std::vector<fs::path> named{commands[i].file};
      try {
        named = included_files(commands[i], through_cache(cache_, first_tree_));
      } catch (const Error &error) {
        // Whoever needs all of that list says what is wrong.
        if (error.status() != Status::original_failed) throw;
      }
      const std::scoped_lock lock(adding);
      for (const fs::path &file : named) files.insert(fs::weakly_canonical(commands[i].directory / file));
    });
    return files;
  }

  void follow_staged_copies(std::vector<Execution> executions) {
    const fs::path probe = scratch_ / "probe";
    copies_ = find_staged_copies(
        config_, first_tree_, [&] { return files_read(); }, probe, [&] { run_build(probe, cache_); });
    link_to_origins(copies_, first_tree_);
    if (std::optional<PragmaStandIns> stand_ins = plan_pragma_stand_ins(steps_.joined, copies_, first_tree_)) {
      stand_ins_ = std::move(*stand_ins);
      place_stand_ins(stand_ins_, first_tree_);
    } else {
      fmt::print(stderr,
                 "mixtune: warning: the sources compile only once they are preprocessed, since a macro expands to a "
                 "#pragma, so nothing in them can change; define it with _Pragma\n");
      std::erase_if(executions, only_preprocesses);
      steps_ = steps_for_program(executions, executions, program_in(first_tree_));
    }
    if (copies_.empty()) return;
    // A step that compiles and links has its sources among the inputs of the link, by their real paths.
    const auto follow = [](fs::path &file) { file = fs::weakly_canonical(file); };
    std::ranges::for_each(steps_.program.inputs, follow);
    for (LinkTarget &other : steps_.other_programs) std::ranges::for_each(other.inputs, follow);
    for (Compilation &other : steps_.not_analysed) follow(other.product);
  }

  void remove_made_file(const fs::path &file, const fs::path &tree) const {
    const fs::path made = counterpart(file, tree);
    if (is_under(file, first_tree_) && is_under(fs::weakly_canonical(made.parent_path()), tree)) fs::remove(made);
  }

  void invalidate(std::size_t command, const fs::path &tree) const {
    std::error_code not_made_yet;
    remove_made_file(steps_.objects[command], tree);
    // The two differ for a copy that the build has made.
    const fs::path named = steps_.commands[command].file;
    for (const fs::path &source : {fs::weakly_canonical(named), named})
      if (is_under(source, first_tree_) && is_under(fs::weakly_canonical(counterpart(source, tree)), tree))
        fs::last_write_time(counterpart(source, tree), fs::file_time_type::clock::now(), not_made_yet);
  }

  [[nodiscard]] Built result_in(const fs::path &tree, std::string log) const {
    Built built{.program = program_in(tree), .log = std::move(log), .fingerprint = fingerprint(program_in(tree))};
    std::vector<fs::path> libraries;
    for (const fs::path &library : steps_.libraries)
      if (fs::exists(counterpart(library, tree))) libraries.push_back(counterpart(library, tree));
    for (const fs::path &library : libraries)
      if (!built.fingerprint.empty()) built.fingerprint += fingerprint(library);
    note_own_libraries(built.program, libraries);
    return built;
  }

  [[nodiscard]] Built build_in(const fs::path &tree, const BuildCache &cache) const {
    const Captured run = run_build(tree, cache).run;
    std::string log = relocate(run.output, tree, "");
    if (!run.exit.succeeded() || !fs::is_regular_file(program_in(tree)))
      return {.log = log, .fails_tests = fails_after_building(run, tree)};
    if (const fs::path copy = find_stale_copy(copies_, tree); !copy.empty())
      return {.log = fmt::format("{}: error: the build no longer copies this file from {}", copy.string(),
                                 copies_.at(copy).string())};
    return result_in(tree, std::move(log));
  }

  const Config &config_;
  fs::path scratch_;
  fs::path first_tree_;
  BuildCache cache_;
  double seconds_saved_ = 0;
  StagedCopies copies_;
  PragmaStandIns stand_ins_;
  std::map<std::string, std::string> environment_ = build_environment();
  double time_limit_ = 0;
  BuildSteps steps_;
  Recipe recipe_;
  Built original_;
  std::mutex mutex_;
  std::vector<Dependencies> dependencies_;
  std::vector<Dependencies> precompiled_reads_; ///< For each of the precompiled headers.
  std::map<int, Edits> lanes_;
};

} // namespace

std::unique_ptr<Builder> make_command_builder(const Config &config, const fs::path &scratch) {
  return std::make_unique<CommandBuilder>(config, scratch);
}

} // namespace mixtune
