#include "tool/run/runner.h"

#include "support/files.h"
#include "support/paths.h"
#include "support/process/confinement.h"
#include "support/process/refused_writes.h"
#include "support/process/writable_places.h"
#include "support/words.h"
#include "tool/build/own_libraries.h"

#include <fmt/format.h>
#include <fstream>
#include <re2/re2.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// Each waits for the watcher's thread, which would show in the time of a program that makes many.
constexpr int most_watched_calls = 100;

constexpr std::uintmax_t largest_restored_output = 64U << 20U;

/// A program that prints the paths that it was given must print the same in every run folder.
void restore_paths(const fs::path &output, const fs::path &tree) {
  std::error_code missing;
  if (fs::file_size(output, missing) > largest_restored_output) return;
  std::string text = read_file(output);
  if (RE2::GlobalReplace(&text, RE2(RE2::QuoteMeta(tree.native()), RE2::Latin1), "") > 0) write_file(output, text);
}

Input translated(Input input, const RunFolder &folder) {
  for (std::vector<std::string> *words : {&input.launcher, &input.args})
    for (std::string &word : *words) word = folder.translate(word);
  for (auto &[name, value] : input.env) value = folder.translate(value);
  return input;
}

/// Every build runs under one name, for programs that print argv[0]. A script needs its own, to find its parts.
fs::path under_common_name(const fs::path &program, const fs::path &folder) {
  if (std::ifstream(program).peek() == '#') return program;
  fs::path link = folder / program.filename();
  fs::create_directories(folder);
  fs::remove(link);
  fs::create_symlink(program, link);
  return link;
}

void search_own_libraries_first(const fs::path &program, std::map<std::string, std::string> &environment) {
  const std::string own = own_library_path(program);
  if (own.empty()) return;
  const char *inherited = std::getenv("LD_LIBRARY_PATH");
  std::string &path = environment.try_emplace("LD_LIBRARY_PATH", inherited == nullptr ? "" : inherited).first->second;
  path = path.empty() ? own : own + ":" + path;
}

} // namespace

Runner::Runner(const Config &config, Input input, fs::path scratch)
    : config_(config), input_(std::move(input)), scratch_(std::move(scratch)),
      folder_(config, input_, scratch_ / "tree") {}

Run Runner::run(const fs::path &program, const Limits &limits, const std::map<std::string, std::string> &environment,
                std::uint32_t seed) {
  Run run = run_once(program, limits, environment, seed);
  while (folder_.take_in_what_was_needed(run.exit.writes.refused)) run = run_once(program, limits, environment, seed);
  const WatchedWrites &writes = run.exit.writes;
  if (!writes.refused.empty())
    run.exit.ending = Ending::refused_write;
  else if (writes.calls > most_watched_calls && !writes.uses_tmp && run.exit.code == input_.exit_status)
    confined_ = Confined::unwatched;
  return run;
}

Run Runner::run_once(const fs::path &program, const Limits &limits,
                     const std::map<std::string, std::string> &environment, std::uint32_t seed) {
  const Input seeded = with_seed(translated(input_, folder_), seed);
  folder_.reset();
  RunFiles files{.out = scratch_ / "stdout", .err = scratch_ / "stderr", .folder = folder_.path()};
  Command command{.directory = files.folder,
                  .environment = environment,
                  .output = files.out,
                  .errors = files.err,
                  .limits = limits,
                  .confined = confined_,
                  .mirror = scratch_ / "tree"};
  for (const std::string &word : seeded.launcher) command.arguments.push_back(word);
  command.arguments.push_back(under_common_name(program, scratch_ / "bin"));
  for (const std::string &word : seeded.args) command.arguments.push_back(word);
  for (const auto &[name, value] : seeded.env) command.environment.emplace(name, value);
  search_own_libraries_first(program, command.environment);
  command.environment.emplace("MIXTUNE_RUN_FOLDER", files.folder);
  // These last from run to run, so that a driver compiles its kernels only once.
  command.environment.merge(cache_environment(scratch_ / "caches"));
  if (!input_.standard_input.empty())
    command.input = mirrored(scratch_ / "tree", config_.folder / input_.standard_input);
  // Truncating a large file takes time, which must not count as the program's.
  fs::remove(files.out);
  fs::remove(files.err);
  const fs::path clock = scratch_ / "cuda-clock";
  fs::remove(clock);
  if (starts_cuda_) {
    command.environment["LD_PRELOAD"] = preloading("cuda-start", environment);
    command.environment.emplace(cuda_program_variable, program);
    command.environment.emplace("MIXTUNE_CUDA_CLOCK", clock);
  }
  std::optional<WritablePlaces::ScratchOnly> closed;
  if (scratch_only_) closed.emplace();
  Run run{run_process(command), files};
  if (double nanoseconds = 0; std::ifstream(clock) >> nanoseconds) run.after_cuda_start = nanoseconds * 1e-9;
  folder_.collect_writable_results();
  for (const fs::path &output : {files.out, files.err}) restore_paths(output, command.mirror);
  return run;
}

Captured Runner::prepare(const std::string &command, const Limits &limits) {
  folder_.add_outside_paths({command});
  for (;;) {
    folder_.reset();
    const Command process{.arguments = shell_command(folder_.translate(command)),
                          .directory = folder_.path(),
                          .limits = limits,
                          .confined = Confined::watched};
    Captured run = capture_quietly(process);
    if (folder_.take_in_what_was_needed(run.exit.writes.refused)) continue;
    warn_of_refusals(process, run.exit.writes.refused);
    // Every neighbour would otherwise be the same input.
    if (!run.exit.writes.refused.empty()) run.exit.ending = Ending::refused_write;
    return run;
  }
}

void Runner::set_arguments(std::vector<std::string> args) {
  std::vector<std::string> outside = args;
  std::erase_if(outside, [&](const std::string &word) { return word.find(scratch_) != std::string::npos; });
  folder_.add_outside_paths(outside);
  input_.args = std::move(args);
}

std::string Runner::preloading(std::string_view library, const std::map<std::string, std::string> &environment) const {
  const char *inherited = std::getenv("LD_PRELOAD");
  std::string others = inherited == nullptr ? "" : inherited;
  if (input_.env.contains("LD_PRELOAD")) others = folder_.translate(input_.env.at("LD_PRELOAD"));
  if (environment.contains("LD_PRELOAD")) others = environment.at("LD_PRELOAD");
  return fmt::format("{}:{}", others, preloadable(library, scratch_).string());
}

Run Runner::keep(Run run) {
  const fs::path kept = scratch_ / fmt::format("kept-{}", kept_++);
  run.files.folder = folder_.move_results(kept / "tree");
  for (const fs::directory_entry &entry : fs::recursive_directory_iterator(kept / "tree"))
    if (!entry.is_symlink() && entry.is_regular_file())
      run.files.written.push_back(entry.path().lexically_relative(run.files.folder));
  for (fs::path *file : {&run.files.out, &run.files.err}) {
    const fs::path moved = kept / file->filename();
    fs::rename(*file, moved);
    *file = moved;
  }
  return run;
}

std::string last_words(const RunFiles &run) {
  const fs::path &file = fs::is_regular_file(run.err) && !fs::is_empty(run.err) ? run.err : run.out;
  std::error_code missing;
  const std::uintmax_t size = fs::file_size(file, missing);
  if (missing) return {};
  std::string bytes(std::min<std::uintmax_t>(size, 2000), 0);
  std::ifstream(file).seekg(-std::ssize(bytes), std::ios::end).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

std::string describe(const Input &input) {
  std::string text = quote_words(input.args);
  if (!input.standard_input.empty()) text += fmt::format("{}< {}", text.empty() ? "" : " ", input.standard_input);
  if (text.empty()) text = "no arguments";
  if (input.runs > 0) text += fmt::format(", {} runs", input.runs);
  if (!input.flags.empty()) text += ", built with " + quote_words(input.flags);
  if (!input.command.empty()) text += ", built by " + input.command;
  return input.program.empty() ? text : text + ", as " + input.program;
}

} // namespace mixtune
