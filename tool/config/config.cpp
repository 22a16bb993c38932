#include "tool/config/config.h"

#include "passes/model/compile_command.h"
#include "support/error.h"
#include "support/files.h"
#include "support/paths.h"
#include "support/words.h"
#include "tool/config/config_file.h"
#include "tool/config/libraries.h"
#include "tool/config/response_files.h"
#include "tool/config/seeds.h"

#include <algorithm>
#include <fmt/format.h>
#include <glob.h>
#include <sched.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// The processors that this process may use, which in a batch job are fewer than the machine has.
int usable_processors() {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
}

Config read_config_file(const ConfigOptions &options) {
  const std::string file = options.file.empty() ? "mixtune.toml" : options.file;
  if (options.file.empty() && !fs::exists(file))
    throw Error(Status::usage, "there is no mixtune.toml here, and no source file was named", {},
                "run 'mixtune init', or give this command the sources and flags, as in: main.c --rel 1e-6 -- -O3");
  if (!options.flags.empty())
    throw Error(Status::usage, "flags after '--' go with source files named on the command line", {},
                fmt::format("put them in 'flags' in {}", file));
  Config config = parse_config(options.text ? *options.text : read_file(file), file);
  config.folder = fs::canonical(fs::absolute(file).parent_path());
  const fs::path hardware = config.folder / config.search.hardware;
  if (fs::is_regular_file(hardware)) config.search.hardware = hardware;
  return config;
}

Config from_sources(const ConfigOptions &options) {
  if (!options.file.empty()) throw Error(Status::usage, "give either --config or source files, not both");
  for (const std::string &source : options.sources)
    if (source.ends_with(".toml"))
      throw Error(Status::usage, fmt::format("'{}' is not a source file", source), {},
                  "name a configuration with --config, and a precision vector with --vector");
  return {
      .folder = fs::current_path(), .build = {.sources = options.sources, .flags = options.flags}, .inputs = {Input{}}};
}

void override_search(const ConfigOptions &options, SearchConfig &search) {
  if (options.formats) {
    std::string names = *options.formats;
    std::ranges::replace(names, ',', ' ');
    search.formats.clear();
    for (const std::string &name : split_words(names)) search.formats.push_back(parse_storage_format(name, ""));
  }
  if (std::ranges::count(search.formats, Format::fp32) == 0)
    throw Error(Status::usage, "the formats must include fp32, in which all narrow arithmetic runs",
                options.formats ? "" : search.place, "add fp32");
  if (options.objective) search.objective = parse_objective(*options.objective, "");
  search.max_slowdown = options.max_slowdown.value_or(search.max_slowdown);
  if (!(search.max_slowdown >= 1)) throw Error(Status::usage, "--max-slowdown must be at least 1");
  search.widen |= options.widen;
  if (options.budget) search.budget = parse_duration(*options.budget, "");
  if (options.max_candidates) search.max_candidates = options.max_candidates;
  search.strategy = options.strategy.value_or(search.strategy);
  search.hardware = options.hardware.value_or(search.hardware);
  search.seed = options.seed.value_or(search.seed);
}

std::vector<std::string> expand(const std::string &pattern, const fs::path &folder) {
  if (fs::exists(folder / pattern)) return {pattern};
  std::string escaped;
  for (const char c : folder.native()) escaped += c == '/' ? std::string("/") : std::string{'\\', c};
  glob_t found{};
  glob((fs::path(escaped) / pattern).c_str(), 0, nullptr, &found);
  std::vector<std::string> names(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return names;
}

/// Makes each source a path from the folder, so that one command line works there and in a copy.
void settle_sources(Config &config) {
  BuildConfig &build = config.build;
  std::vector<std::string> flags;
  for (const std::string &flag : expand_response_files(build.flags, config.folder)) {
    const bool source = is_source_file(flag) && !flag.starts_with('-') && (flags.empty() || flags.back() != "-include");
    (source ? build.sources : flags).push_back(flag);
  }
  build.flags = flags;

  for (const std::string &pattern : std::exchange(build.sources, {})) {
    const std::vector<std::string> names = expand(pattern, config.folder);
    if (names.empty())
      throw Error(Status::usage, fmt::format("there is no source file '{}'", pattern), build.place,
                  fmt::format("paths start from {}{}", config.folder.string(),
                              config.file.empty() && !is_source_file(pattern)
                                  ? R"(; the program's arguments go in quotes, as in --args "400 2")"
                                  : ""));
    for (const fs::path name : names) {
      if (!is_source_file(name) || !fs::is_regular_file(config.folder / name))
        throw Error(Status::usage, fmt::format("'{}' is not a C or C++ source file", name.string()), build.place,
                    "name the .c and .cpp files; headers are found through them, and libraries go with the flags");
      const std::string path =
          name.is_relative() ? name
                             : (fs::canonical(name.parent_path()) / name.filename()).lexically_relative(config.folder);
      if (std::ranges::count(build.sources, path) == 0) build.sources.push_back(path);
    }
  }
  const auto is_c = [](const std::string &source) { return source.ends_with(".c"); };
  if (build.compiler.empty() && lists_cuda(build)) build.compiler = "nvcc";
  if (build.compiler.empty()) build.compiler = std::ranges::all_of(build.sources, is_c) ? "cc" : "c++";
}

/// The smallest tree that holds the sources, the folder and the include folders that are named from it.
fs::path find_root(const Config &config) {
  if (config.build.sources.empty()) return config.folder;
  fs::path root = fs::canonical(config.folder / config.build.sources.front()).parent_path();
  const auto take_in = [&](const fs::path &path) {
    const fs::path wider = common_ancestor(root, fs::weakly_canonical(config.folder / path));
    if (wider.has_relative_path()) root = wider;
  };
  for (const std::string &source : config.build.sources)
    root = common_ancestor(root, fs::canonical(config.folder / source));
  take_in(".");
  const std::vector<std::string> &flags = config.build.flags;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (flags[i].starts_with("-I..")) take_in(flags[i].substr(2));
    if (i > 0 && flags[i - 1] == "-I" && flags[i].starts_with("..")) take_in(flags[i]);
  }
  return root;
}

void settle_root(Config &config) {
  if (config.root.empty()) {
    config.root = find_root(config);
    return;
  }
  const fs::path root = config.folder / config.root;
  if (!fs::is_directory(root) || !is_under(config.folder, fs::canonical(root)))
    throw Error(Status::usage, "'root' must be a folder that holds this file, such as \"..\"", config.build.place);
  config.root = fs::canonical(root);
}

/// A folder stands for all the files under it.
void settle_interface(Config &config) {
  BuildConfig &build = config.build;
  for (const std::string &pattern : std::exchange(build.interface, {})) {
    std::vector<fs::path> files;
    for (const std::string &name : expand(pattern, config.folder)) {
      const fs::path match = config.folder / name;
      files.push_back(match);
      if (fs::is_directory(match)) files.insert(files.end(), fs::recursive_directory_iterator(match), {});
    }
    std::erase_if(files, [](const fs::path &file) { return !fs::is_regular_file(file); });
    if (files.empty())
      throw Error(Status::usage, fmt::format("'{}' in 'interface' matches no file", pattern), build.interface_place,
                  fmt::format("paths start from {}", config.folder.string()));
    for (const fs::path &file : files) build.interface.push_back(fs::canonical(file).lexically_relative(config.root));
  }
}

/// A macro that the input defines replaces that of [build], which compilers would warn about.
BuildConfig build_for(const Input &input, BuildConfig build) {
  if (build.command.empty() && !(input.command.empty() && input.program.empty()))
    throw Error(Status::usage, "an input's 'command' and 'program' need a [build] that has 'command'", input.place,
                "with 'sources', give the input 'flags'");
  if (!build.command.empty() && !input.flags.empty())
    throw Error(Status::usage, "an input's 'flags' need a [build] that has 'sources'", input.place,
                R"(give the input its own command, as in command = "make NX=400")");
  const auto macro = [](const std::string &flag) { return flag.substr(0, flag.find('=')); };
  for (const std::string &flag : input.flags)
    if (flag.starts_with("-D") && flag != "-D")
      std::erase_if(build.flags, [&](const std::string &other) { return macro(other) == macro(flag); });
  build.flags.insert(build.flags.end(), input.flags.begin(), input.flags.end());
  if (!input.command.empty()) build.command = input.command;
  if (!input.program.empty()) build.program = input.program;
  return build;
}

void settle_input_builds(Config &config) {
  const BuildConfig common = config.build;
  config.build = build_for(config.inputs.front(), common);
  for (Input &input : config.inputs)
    if (const BuildConfig own = build_for(input, common);
        own.flags != config.build.flags || own.command != config.build.command || own.program != config.build.program)
      input.build = own;
}

void check_input_files(const Config &config) {
  const auto require = [&](const std::string &name, const std::string &place) {
    if (!fs::exists(config.folder / name))
      throw Error(Status::usage, fmt::format("there is no file '{}'", name), place,
                  fmt::format("paths start from {}", config.folder.string()));
  };
  for (const Input &input : config.inputs) {
    if (!input.standard_input.empty()) require(input.standard_input, input.place);
    for (const std::string &name : input.files) require(name, input.place);
  }
  if (config.confidence)
    for (const std::string &name : config.confidence->files) require(name, config.confidence->place);
}

} // namespace

Config load_config(const ConfigOptions &options) {
  Config config = options.sources.empty() ? read_config_file(options) : from_sources(options);
  config.checks = override_checks(options, config.checks);
  make_sources_relative(config.checks, config.folder);
  for (fs::path &place : config.build.writable) place = writable_place(place, config.folder);
  override_search(options, config.search);
  if (options.args) config.inputs.front().args = program_arguments(*options.args);
  validate_ensembles(config);
  config.jobs = options.jobs.value_or(usable_processors());

  if (options.compiler && !config.build.command.empty())
    throw Error(Status::usage, "--compiler has no effect on a build by 'command'", config.build.place,
                "name the compiler in the command, as in \"make CC=clang\"");
  config.build.compiler = options.compiler.value_or(config.build.compiler);
  if (config.build.command.empty()) settle_sources(config);
  settle_root(config);
  settle_interface(config);
  for (const std::string &file : config.build.libraries)
    config.libraries.push_back(parse_library(read_file(config.folder / file), file));
  settle_input_builds(config);
  check_input_files(config);
  return config;
}

std::vector<Check> override_checks(const ConfigOptions &options, std::vector<Check> checks) {
  if (options.rel || options.abs || !options.results.empty()) {
    if (checks.size() > 1)
      throw Error(Status::usage, "--rel, --abs and --result need a single check, and the file has several",
                  checks[1].place, "change the checks in the file");
    // By themselves first, so that a mistake in them is not laid at a line of the file.
    if (options.rel || options.abs) validate({.rel = options.rel, .abs = options.abs});
    Check check = checks.empty() ? Check{} : checks[0];
    if (options.rel) check.rel = options.rel;
    if (options.abs) check.abs = options.abs;
    checks.assign(std::max<std::size_t>(options.results.size(), 1), check);
    for (std::size_t i = 0; i < options.results.size(); ++i) checks[i].source = options.results[i];
  }
  for (Check &check : checks) {
    check.ignore_files.insert(check.ignore_files.end(), options.ignore_files.begin(), options.ignore_files.end());
    validate(check);
  }
  return checks;
}

void make_sources_relative(std::vector<Check> &checks, const fs::path &folder) {
  for (Check &check : checks)
    if (const fs::path source = check.source; source.is_absolute())
      check.source = source.lexically_normal().lexically_relative(folder);
}

fs::path writable_place(const fs::path &name, const fs::path &folder) {
  const char *home = std::getenv("HOME");
  const bool from_home = home != nullptr && is_under(name, "~");
  const fs::path place = fs::weakly_canonical(from_home ? home / name.lexically_relative("~") : folder / name);
  return place.has_filename() ? place : place.parent_path();
}

std::vector<fs::path> places_used_directly(const BuildConfig &build) {
  std::vector<fs::path> places = build.writable;
  std::erase(places, "/");
  return places;
}

std::vector<std::string> program_arguments(const std::string &text) {
  std::vector<std::string> words = split_words(text);
  for (const std::string &word : words)
    if (is_one_of(word, {"<", ">", "|"}))
      throw Error(Status::usage, fmt::format("--args has '{}', but no shell runs the program", word), {},
                  "run 'mixtune init', and name a file for its input with 'stdin' under [[input]]");
  return words;
}

bool lists_cuda(const BuildConfig &build) {
  return std::ranges::any_of(
      build.sources, [&](const std::string &source) { return is_cuda({.file = source, .arguments = build.flags}); });
}

void require_checks(const Config &config) {
  if (!config.checks.empty()) return;
  throw Error(Status::usage, "no error threshold is given", config.file,
              config.file.empty() ? "add one, such as --rel 1e-6, before any '--'"
                                  : "add a [[check]] table with, say, rel = 1e-6");
}

} // namespace mixtune
