#include "tool/commands/init/build_guess.h"

#include "support/error.h"
#include "support/files.h"
#include "support/paths.h"
#include "support/process/scratch.h"
#include "support/text.h"
#include "support/words.h"
#include "tool/build/builders/build_cache.h"
#include "tool/build/builders/tree_copy.h"
#include "tool/build/compiler/compiler.h"
#include "tool/build/compiler/fingerprint.h"

#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>
#include <set>
#include <sstream>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

constexpr double longest_tests = 60;

fs::path makefile_in(const fs::path &folder) {
  for (const char *name : {"GNUmakefile", "makefile", "Makefile"})
    if (fs::exists(folder / name)) return folder / name;
  return {};
}

std::string usual_command(const fs::path &folder) {
  if (fs::exists(folder / "CMakeLists.txt") && !fs::exists(folder / "CMakeCache.txt"))
    return fs::exists(folder / "build/CMakeCache.txt")
               ? "cmake --build build"
               : "cmake -S . -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build";
  return makefile_in(folder).empty() ? "" : "make";
}

/// The highest folder that the command or its build file reaches with "..".
fs::path reach_of(const fs::path &folder, std::string text) {
  for (const fs::path &file : {makefile_in(folder), folder / "CMakeLists.txt"})
    if (fs::is_regular_file(file)) text += "\n" + read_file(file);
  static const RE2 upwards(R"((?m)(?:^|[^.])((?:\.\./)*\.\.)(?:[/\s")]|$))", RE2::Latin1);
  re2::StringPiece rest(text);
  fs::path highest = folder;
  for (std::string steps; RE2::FindAndConsume(&rest, upwards, &steps);)
    if (const fs::path above = fs::canonical(folder / steps); above.has_relative_path())
      highest = common_ancestor(highest, above);
  return highest;
}

/// Whether PATH has a program of this name, as it has `test`.
bool is_installed(const std::string &name) {
  const char *path = std::getenv("PATH");
  std::istringstream folders(path == nullptr || name.find('/') != std::string::npos ? "" : path);
  std::error_code unreadable;
  for (std::string folder; std::getline(folders, folder, ':');)
    if (folder.starts_with('/') && fs::is_regular_file(fs::path(folder) / name, unreadable)) return true;
  return false;
}

/// One run of a build command in a copy of the tree.
class TrialBuild {
public:
  TrialBuild(const fs::path &folder, const fs::path &root, const std::string &command)
      : config_{.folder = folder,
                .root = root,
                .build = {.command = command, .writable = WritablePlaces::of(WritablePlaces::Owner::user)}} {
    fmt::print(stderr, "running '{}' in a copy of {}, to see what it makes\n", command, root.string());
    const fs::file_time_type start = fs::last_write_time(scratch_.path());
    copy_tree(config_, scratch_.path());
    built_ = BuildCache(config_).build(process(command, 0), scratch_.path()).run;
    for (const fs::directory_entry &entry : fs::recursive_directory_iterator(scratch_.path())) {
      const std::string name = entry.path().lexically_relative(copy());
      if (!entry.is_symlink() && entry.is_regular_file() && entry.last_write_time() >= start &&
          (entry.status().permissions() & fs::perms::owner_exec) != fs::perms::none &&
          name.find("CMakeFiles/") == std::string::npos && !name.ends_with(".so") &&
          name.find(".so.") == std::string::npos && !fingerprint(entry).empty())
        programs_.push_back(name);
    }
    // Generators are built before what they serve.
    std::ranges::sort(programs_, std::greater{}, [&](const std::string &name) {
      return std::tuple(name.find("test") == std::string::npos, fs::last_write_time(copy() / name), name);
    });
  }

  [[nodiscard]] Command process(const std::string &command, double seconds) const {
    return {.arguments = shell_command(point_at_copy(command, config_, scratch_.path())),
            .directory = copy(),
            .environment = build_environment(),
            .limits = {.seconds = seconds},
            .confined = Confined::watched};
  }

  [[nodiscard]] Captured run(const std::string &command, double seconds) const {
    return capture(process(command, seconds), true);
  }

  struct TestOutcome {
    Exit exit;
    bool ran_code = false; ///< It started a program of the copy, or loaded a library of it.
  };

  /// The dynamic loader logs what it starts, also under a launcher or an interpreter.
  [[nodiscard]] TestOutcome run_tests(const std::string &command) const {
    static const RE2 started(R"((?:calling init|initialize program): (.+))", RE2::Latin1);
    const Scratch logs;
    Command tests = process(command, longest_tests);
    tests.environment.insert({{"LD_DEBUG", "files"}, {"LD_DEBUG_OUTPUT", logs.path() / "log"}});
    const Exit exit = capture(tests, true).exit;
    std::set<fs::path> names;
    for (const fs::directory_entry &log : fs::directory_iterator(logs.path())) {
      const std::string text = read_file(log);
      re2::StringPiece rest(text);
      for (std::string name; RE2::FindAndConsume(&rest, started, &name);)
        if (name.starts_with('/') ? is_under(name, scratch_.path()) : !is_installed(name))
          names.insert(fs::path(name).filename());
    }
    const auto was_started = [&](const fs::directory_entry &entry) {
      return names.contains(entry.path().filename()) && entry.is_regular_file() && !fingerprint(entry).empty();
    };
    return {exit, std::ranges::any_of(
                      fs::recursive_directory_iterator(scratch_.path(), fs::directory_options::skip_permission_denied),
                      was_started)};
  }

  [[nodiscard]] fs::path copy() const { return mirrored(scratch_.path(), config_.folder); }
  [[nodiscard]] const Config &config() const { return config_; }
  [[nodiscard]] bool succeeded() const { return built_.exit.succeeded(); }

  /// Named from the configuration's folder, the likeliest to be the program first.
  [[nodiscard]] const std::vector<std::string> &programs() const { return programs_; }

  void require_program() const {
    const std::string &command = config_.build.command;
    const std::string output = relocate(built_.output, scratch_.path(), "");
    const std::string hint = R"(give the command that builds the program, as in: mixtune init --command "make solver")";
    if (!succeeded() && !built_.exit.writes.refused.empty())
      throw Error(Status::original_failed, fmt::format("'{}' {}{}", command, describe(built_.exit), excerpt(output)),
                  {},
                  "if the build needs the write that was refused, run: mixtune init --writable " +
                      quote_words(std::vector<std::string>{built_.exit.writes.refused.front().place}));
    if (!succeeded()) {
      const std::string made = programs_.empty() ? "" : fmt::format("made '{}' and then ", programs_.front());
      throw Error(Status::original_failed,
                  fmt::format("'{}' {}{}{}", command, made, describe(built_.exit), excerpt(output)), {},
                  made.empty() ? hint : "if it runs tests, they fail; " + hint);
    }
    if (programs_.empty())
      throw Error(Status::original_failed, fmt::format("'{}' made no program{}", command, excerpt(output, 20)), {},
                  hint);
  }

private:
  Config config_;
  Scratch scratch_;
  Captured built_;
  std::vector<std::string> programs_;
};

/// `wanted` is a path, or a file's name if only one program has it.
std::vector<std::string> with_first(std::vector<std::string> programs, const fs::path &folder, const fs::path &wanted) {
  if (wanted.empty()) return programs;
  auto chosen = std::ranges::find(programs, (folder / wanted).lexically_normal().lexically_relative(folder).string());
  const auto has_name = [&](const std::string &program) { return fs::path(program).filename() == wanted; };
  if (chosen == programs.end() && std::ranges::count_if(programs, has_name) == 1)
    chosen = std::ranges::find_if(programs, has_name);
  if (chosen == programs.end())
    throw Error(Status::usage, fmt::format("--program {} does not name one of the build's programs", wanted.string()),
                {}, "the build makes: " + quote_words(programs));
  std::rotate(programs.begin(), chosen, chosen + 1);
  return programs;
}

std::vector<std::string> test_commands(const TrialBuild &build) {
  for (const char *folder : {".", "build"})
    if (fs::exists(build.copy() / folder / "CTestTestfile.cmake") &&
        build.run(fmt::format("ctest --test-dir {} -N", folder), longest_tests).output.find("Total Tests: 0") ==
            std::string::npos)
      return {fmt::format("ctest --test-dir {} --output-on-failure", folder)};
  const fs::path makefile = makefile_in(build.copy());
  if (makefile.empty() || !build.config().build.command.starts_with("make")) return {};
  std::vector<std::string> commands;
  for (const std::string target : {"check", "test"})
    if (RE2::PartialMatch(read_file(makefile), RE2("(?m)^" + target + R"([ \t]*:(?:[^=]|$))", RE2::Latin1)))
      commands.push_back("make " + target);
  return commands;
}

/// Tests that fail on the original would stop `tune`, and those that only compile would vouch for any patch. Both are
/// only offered.
std::string test_line(const TrialBuild &build) {
  std::string offers;
  for (const std::string &command : test_commands(build)) {
    fmt::print(stderr, "running the project's tests, '{}'\n", command);
    const auto [exit, ran_code] = build.run_tests(command);
    if (exit.succeeded() && ran_code)
      return fmt::format("test = {}   # a patch must pass these too\n", toml_string(command));
    offers += fmt::format("# test = {}   # left out, because {}\n", toml_string(command),
                          exit.succeeded() ? "it was not seen to run anything that the project builds"
                                           : "on the original it " + describe(exit));
    if (!exit.succeeded()) break;
  }
  return offers;
}

BuildGuess guess_by_command(const fs::path &folder, const std::string &command, const InitOptions &options) {
  auto build = std::make_unique<TrialBuild>(folder, folder, command);
  if (const fs::path reach = reach_of(folder, command); !build->succeeded() && reach != folder)
    build = std::make_unique<TrialBuild>(folder, reach, command);
  // Make's first target may go on to run tests, or to build a program that this machine cannot.
  if (!build->succeeded() && !build->programs().empty() && options.command.empty() && command == "make") {
    const std::vector<std::string> words{"make", with_first(build->programs(), folder, options.program).front()};
    if (auto alone = std::make_unique<TrialBuild>(folder, build->config().root, quote_words(words));
        alone->succeeded() && !alone->programs().empty())
      build = std::move(alone);
  }
  build->require_program();

  BuildGuess guess{.programs = with_first(build->programs(), folder, options.program)};
  guess.table = fmt::format("command = {}\nprogram = {}\n", toml_string(build->config().build.command),
                            toml_string(guess.programs.front()));
  if (guess.programs.size() > 1)
    guess.table +=
        fmt::format("# The build also makes {}.\n", toml_list({guess.programs.begin() + 1, guess.programs.end()}));
  const fs::path root = common_ancestor(build->config().root, (folder / guess.programs.front()).lexically_normal());
  if (root != folder)
    guess.table += fmt::format("root = {}   # the build reaches above this folder\n",
                               toml_string(root.lexically_relative(folder).string()));
  guess.table += test_line(*build);
  if (command.starts_with("cmake") && !makefile_in(folder).empty())
    guess.table += "# To use the Makefile instead, delete this file and run: mixtune init --command make\n";
  return guess;
}

std::string sources_table(const fs::path &folder, ConfigOptions options) {
  if (options.sources.empty())
    for (const fs::path &place : {folder, folder / "src"}) {
      std::error_code no_folder;
      for (const fs::directory_entry &entry : fs::directory_iterator(place, no_folder))
        if (is_source_file(entry)) options.sources.push_back(entry.path().lexically_relative(folder));
      std::ranges::sort(options.sources);
    }
  if (options.sources.empty())
    throw Error(Status::usage, "found no CMakeLists.txt, Makefile or source file here", {},
                "name the sources, or give the build with --command");
  if (options.flags.empty()) {
    options.flags = {"-O3", "-march=native", "-lm"};
    if (fs::is_directory(folder / "include")) options.flags.insert(options.flags.begin(), "-Iinclude");
  }
  options.results.clear(); // They may have no threshold yet.
  const BuildConfig build = load_config(options).build;
  return fmt::format("sources = {}\ncompiler = {}\nflags = {}   # the flags that you really build with\n",
                     toml_list(build.sources), toml_string(build.compiler), toml_list(build.flags));
}

} // namespace

std::string toml_list(const std::vector<std::string> &words) {
  std::string list;
  for (const std::string &word : words) list += (list.empty() ? "" : ", ") + toml_string(word);
  return "[" + list + "]";
}

BuildGuess guess_build(const fs::path &folder, const InitOptions &options) {
  const ConfigOptions &project = options.project;
  const bool by_line = !project.sources.empty() || !project.flags.empty() || project.compiler;
  if (by_line && !options.command.empty())
    throw Error(Status::usage, "give either --command, or sources, flags and a compiler");
  const std::string command = by_line || !options.command.empty() ? options.command : usual_command(folder);
  if (command.empty() && !options.program.empty())
    throw Error(Status::usage, "--program chooses among the programs of a Makefile, a CMakeLists.txt or --command", {},
                "a list of sources makes only one");
  std::vector<fs::path> places;
  places.reserve(options.writable.size());
  for (const std::string &name : options.writable) places.push_back(writable_place(name, folder));
  const WritablePlaces writable(WritablePlaces::Owner::user, places);
  BuildGuess guess = command.empty() ? BuildGuess{.table = sources_table(folder, project)}
                                     : guess_by_command(folder, command, options);
  if (!places.empty()) guess.table += fmt::format("writable = {}\n", toml_list(options.writable));
  return guess;
}

} // namespace mixtune
