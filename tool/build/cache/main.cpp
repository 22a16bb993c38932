// mixtune-cached, which stands between mixtune or a build and a program whose results are kept:
//
//     mixtune-cached compile SETTING PROGRAM NAME ARGUMENT...     as runtime/build_recorder.c starts a compiler
//     mixtune-cached run CACHE FOLDER... -- PROGRAM FILE...       for the analyzer; the folders are those that move
//
// SETTING has four lines: this program, the cache, the tree that is being built, and a file for the seconds saved.
#include "support/error.h"
#include "support/files.h"
#include "support/paths.h"
#include "support/words.h"
#include "tool/build/cache/cached_run.h"

#include <algorithm>
#include <csignal>
#include <fstream>
#include <span>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>

namespace mixtune {
namespace {

std::vector<std::string> own_environment() {
  std::vector<std::string> entries;
  for (char **entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

bool names_source(const std::string &word) {
  return !word.starts_with('-') && (is_source_file(word) || word.ends_with(".i") || word.ends_with(".ii"));
}

bool is_worth_keeping(const std::vector<std::string> &arguments) {
  // The last two are in the names that nvcc and CMake draw at random.
  const auto rules_it_out = [](const std::string &word) {
    return is_one_of(word, {"-", "-E"}) || word.starts_with("-cc1") || names_the_date(word) ||
           word.find("tmpxft_") != std::string::npos || word.find("cmTC_") != std::string::npos;
  };
  return std::ranges::any_of(arguments, names_source) && std::ranges::none_of(arguments, rules_it_out);
}

std::string compiler_key(const Launch &launch, const MovingFolders &moving) {
  std::string key = moving.marked(launch.program);
  bool follows_define = false;
  for (const std::string &word : launch.arguments) {
    // A path in a macro becomes part of the program.
    const bool defines = word.starts_with("-D") || word.starts_with("--define-macro") || word.starts_with("-Wp,") ||
                         (word.starts_with("-X") && follows_define);
    key += '\0' + (defines || follows_define ? word : moving.marked(word));
    follows_define = is_one_of(word, {"-D", "--define-macro"}) || (word.starts_with("-X") && follows_define);
    // It is an input anyway. Here it keeps the runs that share a key few.
    if (names_source(word)) key += file_state(std::filesystem::absolute(word), FileUse::read, moving).text;
  }
  return key;
}

std::optional<RunOutcome> try_compiling(const Launch &given, const std::string &cache, const std::string &tree) {
  try {
    CachedRun run{.cache = cache, .moving = MovingFolders({tree}), .launch = given, .is_compiler = true};
    run.key = compiler_key(given, run.moving);
    // __FILE__ and the debug information then name the user's own files, and are the same in every copy.
    run.launch.arguments.insert(run.launch.arguments.begin() + 1, "-ffile-prefix-map=" + tree + "=");
    return run_cached(std::move(run));
  } catch (const std::exception &) {
    // The build may have set TMPDIR to a folder that does not exist, say.
    return std::nullopt;
  }
}

int compile(std::span<const std::string> words) {
  std::istringstream setting(words[0]);
  std::string cache;
  std::string tree;
  std::string savings;
  for (std::string *line : {&cache, &cache, &tree, &savings}) std::getline(setting, *line);
  const Launch given{words[1], {words.begin() + 2, words.end()}, own_environment()};
  if (!is_worth_keeping(given.arguments)) become(given);

  const std::optional<RunOutcome> outcome = try_compiling(given, cache, tree);
  // A failure may be due to the added flag or to the tracing, so the build gets to see that of its own command.
  if (!outcome || outcome->status != 0) become(given);
  if (outcome->seconds_saved > 0) std::ofstream(savings, std::ios::app) << outcome->seconds_saved << '\n';
  return 0;
}

int run_program(std::span<const std::string> words) {
  const auto dashes = std::ranges::find(words, "--");
  if (words.end() - dashes < 2 || dashes == words.begin()) throw Error(Status::usage, "no program was given");
  CachedRun run{.cache = words[0],
                .moving = MovingFolders({words.begin() + 1, dashes}),
                .launch = {dashes[1], {dashes + 1, words.end()}, own_environment()}};
  for (const std::string &word : run.launch.arguments) run.key += run.moving.marked(word) + '\0';
  for (const std::string &word : run.launch.arguments) {
    if (!run.moving.hold(word) || !std::filesystem::is_regular_file(word)) continue;
    run.key += hash_text(run.moving.marked(read_file(word)));
    run.in_key.insert(word);
  }
  const int status = run_cached(std::move(run)).status;
  if (WIFSIGNALED(status)) {
    std::signal(WTERMSIG(status), SIG_DFL);
    std::raise(WTERMSIG(status));
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : static_cast<int>(Status::usage);
}

} // namespace
} // namespace mixtune

int main(int argc, char **argv) {
  using namespace mixtune;
  const std::vector<std::string> words(argv, argv + argc);
  try {
    if (argc > 4 && words[1] == "compile") return compile(std::span(words).subspan(2));
    if (argc > 4 && words[1] == "run") return run_program(std::span(words).subspan(2));
    throw Error(Status::usage, "mixtune-cached is for mixtune's own use");
  } catch (const std::exception &error) {
    write_all(STDERR_FILENO, Error(Status::usage, error.what()).message());
    return static_cast<int>(Status::usage);
  }
}
