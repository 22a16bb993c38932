#include "tool/build/compiler/compiler_steps.h"

#include "support/error.h"
#include "support/files.h"
#include "support/paths.h"
#include "support/process/scratch.h"
#include "support/words.h"
#include "tool/build/compiler/preprocessing.h"
#include "tool/build/compiler/symbols.h"

#include <ranges>
#include <re2/re2.h>
#include <set>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// These need no evidence, which a build that deletes its objects does not leave.
bool has_familiar_name(const Execution &execution) {
  static const RE2 names(R"((.*-)?(cc|CC|c\+\+|gcc|g\+\+|gfortran|f77|f95|flang(-new)?|ifort|ifx|nvfortran|ftn|)"
                         R"(clang|clang\+\+|icx|icpx|nvcc|nvc|nvc\+\+|mpi(cc|cxx|CC|c\+\+|fort|f77|f90))(-?[0-9.]+)?)");
  return RE2::FullMatch(fs::path(execution.arguments.front()).filename().native(), names);
}

bool is_cpp(const Execution &execution) {
  static const RE2 names(R"((.*-)?cpp(-?[0-9.]+)?)");
  return RE2::FullMatch(fs::path(execution.arguments.front()).filename().native(), names);
}

/// What a driver starts itself: the compiler proper, the steps on nvcc's temporary files, and the linker, which
/// alone is told of the C library's start files.
bool is_inner_step(const Execution &execution) {
  if (is_one_of(fs::path(execution.arguments.front()).filename().native(), {"cc1", "f951"})) return true;
  const bool may_be_linker = !has_familiar_name(execution);
  return std::ranges::any_of(execution.arguments, [&](const std::string &word) {
    return word.starts_with("-cc1") || word.find("/tmpxft_") != std::string::npos ||
           (may_be_linker && word.ends_with("/crti.o"));
  });
}

std::vector<fs::path> outputs_of(const CompilerStep &step) {
  if (step.arguments.links || !step.arguments.output.empty()) return {step.output()};
  std::vector<fs::path> outputs;
  outputs.reserve(step.arguments.sources.size());
  for (const std::string &source : step.arguments.sources) outputs.push_back(step.output(source));
  return outputs;
}

bool preprocesses(const Execution &execution) {
  const Scratch empty;
  write_file(empty.path() / "joined.c", "#define JOIN(a, b) a##b\nint JOIN(mix, tune_joined);\n");
  const std::string &name = execution.arguments.front();
  const std::string program = name.find('/') == std::string::npos ? name : (execution.directory / name).string();
  const Captured run = capture({.arguments = {program, "-E", "joined.c"},
                                .directory = empty.path(),
                                .limits = {.seconds = 60},
                                .confined = Confined::watched});
  return run.exit.succeeded() && run.output.find("mixtune_joined") != std::string::npos;
}

/// Tells compilers by what they did. It reads commands as gcc would, since nothing may be asked of a stranger.
class Recogniser {
public:
  explicit Recogniser(const std::vector<Execution> &executions) {
    for (const Execution &execution : executions) {
      if (is_inner_step(execution)) note_linker(execution);
      if (is_inner_step(execution) || !has_familiar_name(execution)) continue;
      if (const CompilerStep step = as_step(execution); step.arguments.compiles)
        for (const fs::path &output : outputs_of(step)) explained_.insert(output);
    }
    // Backwards, so that a compiler comes before the scripts that led to it.
    for (const Execution &execution : std::views::reverse(executions))
      if (!is_inner_step(execution) && !has_familiar_name(execution)) examine(without_launchers(execution));
  }

  [[nodiscard]] bool is_compiler(const Execution &execution) const {
    const auto known = verdicts_.find(execution.arguments.front());
    return has_familiar_name(execution) || (known != verdicts_.end() && known->second);
  }

  /// Whether a launcher had the compiler's work done out of sight, as distcc does on another machine.
  [[nodiscard]] bool worked_unseen(const Execution &launched) const { return unseen_.contains(launched.arguments); }

private:
  static CompilerStep as_step(const Execution &execution) {
    return {execution.arguments.front(), execution.directory,
            sort_arguments(std::span(execution.arguments).subspan(1), execution.directory)};
  }

  void note_linker(const Execution &execution) {
    const auto flag = std::ranges::find(execution.arguments, "-o");
    if (execution.arguments.end() - flag > 1) linked_.insert(fs::weakly_canonical(execution.directory / flag[1]));
  }

  [[nodiscard]] bool made_machine_code(const CompilerStep &step, const fs::path &output,
                                       const Execution &execution) const {
    // Ninja's databases list every command, and not only the compilers.
    if (execution.listed && !step.arguments.sources.empty() && output.extension() == ".o") return true;
    std::error_code unreadable;
    if (explained_.contains(output) || !fs::is_regular_file(output, unreadable) || !holds_symbols(output) ||
        (!execution.listed && fs::last_write_time(output) < execution.started))
      return false;
    return step.arguments.links && !execution.listed ? linked_.contains(output) : !step.arguments.sources.empty();
  }

  void examine(const Execution &execution) {
    const auto asks_for_output = [](const std::string &word) { return word == "-c" || word.starts_with("-o"); };
    if (std::ranges::none_of(execution.arguments, asks_for_output)) return;
    try {
      const CompilerStep step = as_step(execution);
      const std::vector<fs::path> outputs = outputs_of(step);
      const auto is_made = [&](const fs::path &output) { return made_machine_code(step, output, execution); };
      if (!step.arguments.compiles || std::ranges::none_of(outputs, is_made)) return;
      if (!has_familiar_name(execution) && !verdicts_.contains(step.compiler))
        verdicts_[step.compiler] = preprocesses(execution);
      if (!is_compiler(execution)) return;
      explained_.insert(outputs.begin(), outputs.end());
      unseen_.insert(execution.arguments);
    } catch (const fs::filesystem_error &) {
      // Its arguments cannot be the names of files, so it is no compiler.
      return;
    } catch (const Error &) {
      // Nor is it if its @FILE does not hold arguments.
      return;
    }
  }

  std::set<fs::path> explained_; ///< What the compilers that are known so far have made.
  std::set<fs::path> linked_;    ///< What a linker has made.
  std::set<std::vector<std::string>> unseen_;
  std::map<std::string, bool> verdicts_;
};

/// Removes `flag VALUE` or `-Xclang flag -Xclang VALUE` from the flags, and returns the value.
std::string take_option(std::vector<std::string> &flags, const std::string &flag) {
  const auto at = std::ranges::find(flags, flag);
  const int wrapped = at != flags.end() && at != flags.begin() && at[-1] == "-Xclang" ? 1 : 0;
  if (flags.end() - at < 2 + wrapped) return {};
  std::string value = at[1 + wrapped];
  flags.erase(at - wrapped, at + 2 + wrapped);
  return value;
}

/// The header that the step precompiles, if it does. CMake names an empty source, and the header with -include.
std::string precompiled_input(const CompilerStep &step) {
  const Arguments &arguments = step.arguments;
  const auto names_header_language = [](const std::string &flag) {
    return is_one_of(flag, {"c-header", "c++-header", "-xc-header", "-xc++-header"});
  };
  const bool by_language = std::ranges::any_of(arguments.flags, names_header_language);
  if (!arguments.sources.empty()) return by_language ? arguments.sources.front() : "";
  for (const std::string &word : arguments.libraries)
    if (word.starts_with('/') && (by_language || is_header_file(word))) return word;
  return {};
}

void separate_precompiled_headers(CompilerSteps &found) {
  std::map<fs::path, fs::path> headers;
  std::erase_if(found.steps, [&](CompilerStep &step) {
    std::vector<std::string> &flags = step.arguments.flags;
    if (const std::string used = take_option(flags, "-include-pch"); !used.empty()) {
      const auto header = headers.find(step.locate(used));
      if (header == headers.end())
        flags.insert(flags.end(), {"-include-pch", used});
      else if (!is_source_file(header->second) || std::ranges::count(flags, "-include") == 0)
        flags.insert(flags.begin(), {"-include", header->second});
    }
    const std::string input = precompiled_input(step);
    if (input.empty()) return false;
    const fs::path file = step.locate(step.arguments.output.empty() ? input + ".gch" : step.arguments.output);
    if (const auto emit = std::ranges::find(flags, "-emit-pch"); emit != flags.end() && emit != flags.begin())
      flags.erase(emit - 1, emit + 1);
    headers[file] = step.directory / input;
    // A configuration step may have tried one, and deleted it again.
    if (fs::exists(headers[file]) && fs::is_regular_file(file))
      found.precompiled.push_back({file, compile_command(step.compiler, step.arguments, input, step.directory)});
    return true;
  });
}

} // namespace

bool only_preprocesses(const Execution &execution) {
  return is_cpp(execution) || std::ranges::count(execution.arguments, "-E") > 0;
}

CompilerSteps find_compiler_steps(const std::vector<Execution> &executions) {
  const Recogniser recogniser(executions);
  CompilerOptions options;
  CompilerSteps found;
  std::vector<CompilerStep> preprocessors;
  std::set<std::pair<fs::path, std::vector<std::string>>> seen;
  for (const Execution &started : executions) {
    if (is_inner_step(started)) continue;
    const bool direct = recogniser.is_compiler(started) || is_cpp(started);
    const Execution execution = direct ? started : without_launchers(started);
    if (!direct && !recogniser.worked_unseen(execution)) continue;
    // A launcher and the compiler that it starts are one step.
    std::vector<std::string> words = execution.arguments;
    words.front() = fs::path(words.front()).filename();
    if (!seen.emplace(execution.directory, words).second) continue;
    const std::string &compiler = execution.arguments.front();
    CompilerStep step{compiler, execution.directory,
                      options.sort(compiler, std::span(execution.arguments).subspan(1), execution.directory)};
    if (only_preprocesses(execution))
      preprocessors.push_back(std::move(step));
    else if (step.arguments.compiles)
      found.steps.push_back(std::move(step));
  }
  join_preprocessing(found.steps, preprocessors, executions);
  separate_precompiled_headers(found);
  return found;
}

} // namespace mixtune
