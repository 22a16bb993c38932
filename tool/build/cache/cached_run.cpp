#include "tool/build/cache/cached_run.h"

#include "support/files.h"
#include "support/process/scratch.h"
#include "support/stopwatch.h"
#include "support/words.h"

#include <algorithm>
#include <fnmatch.h>
#include <fstream>
#include <set>
#include <sstream>
#include <sys/stat.h>
#include <unistd.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// These tell one shell, job or run of make from another. The program does not get them, so it cannot depend on them.
bool is_of_the_session(const std::string &name) {
  const std::initializer_list<const char *> globs{
      "_",       "OLDPWD", "SHLVL",  "MAKEFLAGS", "MFLAGS",      "MAKELEVEL",      "MAKE_TERM*",
      "SSH_*",   "TMUX*",  "STY",    "WINDOW*",   "*_SESSION_*", "DISPLAY",        "LINES",
      "COLUMNS", "SLURM*", "SRUN_*", "PMI*",      "HOSTNAME",    "MIXTUNE_CACHE*", "MIXTUNE_EXECUTIONS"};
  return std::ranges::any_of(globs, [&](const char *glob) { return fnmatch(glob, name.c_str(), 0) == 0; });
}

/// Nothing that the program starts is to be recorded, since it is not started when its result is reused.
std::string without_recorder(const std::string &preloads) {
  std::string kept;
  std::istringstream list(preloads);
  for (std::string library; std::getline(list, library, ':');)
    if (!library.empty() && !library.ends_with("/libmixtune-build-recorder.so")) kept += library + ':';
  return kept;
}

/// Returns the part of the new environment that is the same from run to run.
std::string settle_environment(std::vector<std::string> &environment, const std::string &temporary) {
  std::set<std::string> lasting;
  std::vector<std::string> passing{"TMPDIR=" + temporary};
  for (const std::string &entry : environment) {
    const std::string name = entry.substr(0, entry.find('='));
    if (is_one_of(name, {"TMP", "TEMP", "TEMPDIR", "XDG_CACHE_HOME", "CUDA_CACHE_PATH"}))
      passing.push_back(name + '=' + temporary);
    else if (name == "LD_PRELOAD")
      lasting.insert(name + '=' + without_recorder(entry.substr(entry.find('=') + 1)));
    else if (name != "TMPDIR" && !is_of_the_session(name))
      lasting.insert(entry);
  }
  environment = std::move(passing);
  environment.insert(environment.end(), lasting.begin(), lasting.end());
  std::string text;
  for (const std::string &entry : lasting) text += entry + '\0';
  return text;
}

/// For -march=native, which asks the processor itself.
std::string processor_kind() {
  std::ifstream info("/proc/cpuinfo");
  std::string kind;
  for (std::string line; std::getline(info, line) && !line.empty();)
    for (const char *name : {"vendor_id", "cpu family", "cpu\t", "model", "cache size", "flags", "Features", "CPU "})
      if (line.starts_with(name)) kind += line;
  return kind;
}

/// Sorts the files that a run uses into its inputs and its products.
class Witness {
public:
  Witness(const CachedRun &run, std::string temporary) : run_(run), temporary_(std::move(temporary)) {}

  void see(const std::string &path, FileUse use) {
    if (is_of_no_account(path, use) || changed_.contains(path)) return;
    if (use == FileUse::update || use == FileUse::replace) {
      const bool existed = access(path.c_str(), F_OK) == 0;
      repeatable_ &= !existed || (use == FileUse::replace && !seen_.contains({path, FileUse::read}));
      changed_[path] = existed;
    } else if (!seen_.contains({path, use})) {
      const FileState state = file_state(path, use, run_.moving);
      repeatable_ &= !state.is_unsettled && !(state.names_the_date && run_.is_compiler);
      seen_[{path, use}] = state.text;
    }
  }

  /// Empty if the run cannot be repeated from files, or if one of those has changed while it ran.
  [[nodiscard]] std::optional<InputStates> inputs() const {
    if (!repeatable_) return std::nullopt;
    InputStates states;
    for (const auto &[input, state] : seen_) {
      const auto &[path, use] = input;
      if (changed_.contains(path)) continue;
      if (file_state(path, use, run_.moving).text != state) return std::nullopt;
      if (use != FileUse::look || !seen_.contains({path, FileUse::read}))
        states[{run_.moving.marked(path), use}] = state;
    }
    return states;
  }

  /// Empty if it did more than make files that would be the same in another copy of the project.
  [[nodiscard]] std::optional<std::vector<MadeFile>> products(Trace trace) const {
    std::vector<MadeFile> files{{.bytes = std::move(trace.output)}, {.bytes = std::move(trace.errors)}};
    for (const auto &[path, existed] : changed_) {
      struct stat status{};
      if (lstat(path.c_str(), &status) != 0 && !existed) continue;
      std::optional<std::string> bytes = S_ISREG(status.st_mode) ? bytes_of(path) : std::nullopt;
      if (!bytes || !run_.moving.hold(path)) return std::nullopt;
      files.push_back({run_.moving.marked(path), status.st_mode & ACCESSPERMS, std::move(*bytes)});
    }
    for (MadeFile &file : files) {
      file.is_text = MovingFolders::can_mark(file.bytes);
      if (file.is_text) file.bytes = run_.moving.marked(std::move(file.bytes));
      if (run_.moving.are_named_in(file.bytes)) return std::nullopt;
    }
    return files;
  }

private:
  bool is_of_no_account(const std::string &path, FileUse use) {
    if (holds(temporary_, path) || holds(run_.cache.native(), path) || run_.in_key.contains(path)) return true;
    if (use == FileUse::look && (holds(path, temporary_) || run_.moving.lie_under(path))) return true;
    const bool is_device = holds("/dev", path) && !holds("/dev/shm", path);
    if (!is_device && !holds("/proc", path) && !holds("/sys", path)) return false;
    // Through these, a program reads what another sends it.
    repeatable_ &= use == FileUse::look || (path != "/dev/stdin" && path.find("/fd/") == std::string::npos);
    return true;
  }

  const CachedRun &run_;
  std::string temporary_;
  InputStates seen_;                    ///< With paths that are not marked.
  std::map<std::string, bool> changed_; ///< Whether each existed before.
  bool repeatable_ = true;
};

bool restore(KeptRun kept, const MovingFolders &moving) {
  for (MadeFile &file : kept.files) {
    if (file.is_text) file.bytes = moving.unmarked(std::move(file.bytes));
    if (file.path.empty()) continue;
    const std::string path = moving.unmarked(file.path);
    unlink(path.c_str());
    std::ofstream out(path, std::ios::binary);
    out << file.bytes;
    out.close();
    if (!out || chmod(path.c_str(), file.mode) != 0) return false;
  }
  write_all(STDOUT_FILENO, kept.files[0].bytes);
  write_all(STDERR_FILENO, kept.files[1].bytes);
  return true;
}

} // namespace

RunOutcome run_cached(CachedRun run) {
  const Scratch temporary;
  const std::string environment = settle_environment(run.launch.environment, temporary.path());
  const fs::path folder =
      run.cache /
      hash_text(file_state(fs::read_symlink("/proc/self/exe"), FileUse::read, run.moving).text + processor_kind() +
                run.key + run.moving.marked(fs::current_path().native() + '\0' + environment));
  if (std::optional<KeptRun> kept = find_kept_run(folder, run.moving))
    if (const double seconds = kept->seconds; restore(std::move(*kept), run.moving)) return {0, seconds};

  Witness witness(run, temporary.path());
  const Stopwatch clock;
  Trace trace =
      run_traced(run.launch, !run.is_compiler, [&](const std::string &path, FileUse use) { witness.see(path, use); });
  if (trace.status != 0) return {trace.status};
  if (run.is_compiler) {
    write_all(STDOUT_FILENO, trace.output);
    write_all(STDERR_FILENO, trace.errors);
  }
  if (const std::optional<InputStates> inputs = trace.complete ? witness.inputs() : std::nullopt)
    if (std::optional<std::vector<MadeFile>> files = witness.products(std::move(trace)))
      keep_run(folder, *inputs, {clock.seconds(), std::move(*files)});
  return {};
}

} // namespace mixtune
