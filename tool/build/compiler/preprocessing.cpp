#include "tool/build/compiler/preprocessing.h"

#include "support/error.h"
#include "support/files.h"
#include "support/words.h"

#include <re2/re2.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

bool is_named_preprocessed(const std::string &word) { return word.ends_with(".i") || word.ends_with(".ii"); }

std::string hash_without_times(std::string text) {
  static const RE2 time_of_day(R"("\d\d:\d\d:\d\d")", RE2::Latin1);
  RE2::GlobalReplace(&text, time_of_day, "");
  return hash_text(text);
}

/// Without those that shape only the preprocessor's output, and with paths that hold in `directory`.
std::vector<std::string> flags_of_meaning(const CompilerStep &step, const fs::path &directory) {
  std::vector<std::string> flags;
  for (const std::string &flag : step.arguments.flags) {
    if (is_one_of(flag, {"-P", "-C", "-CC", "-fpreprocessed"})) continue;
    const bool is_path = !flags.empty() && is_one_of(flags.back(), {"-I", "-isystem", "-iquote", "-include"});
    flags.push_back(flag);
    if (step.directory == directory) continue;
    if (is_path) flags.back() = step.directory / flag;
    if (flag.size() > 2 && flag.starts_with("-I")) flags.back() = "-I" + (step.directory / flag.substr(2)).string();
  }
  return flags;
}

class PreprocessingJoiner {
public:
  PreprocessingJoiner(const std::vector<CompilerStep> &preprocessors, const std::vector<Execution> &executions)
      : preprocessors_(preprocessors), executions_(executions) {}

  void join(CompilerStep &step) {
    CompilerStep joined = step;
    joined.is_joined = true;
    Arguments &arguments = joined.arguments;
    std::vector<std::string> inputs = std::exchange(arguments.sources, {});
    std::ranges::copy_if(arguments.libraries, std::back_inserter(inputs), is_named_preprocessed);
    if (inputs.size() == 1) arguments.output = step.output(inputs[0]);
    arguments.flags = flags_of_meaning(step, step.directory);

    std::vector<const CompilerStep *> makers;
    for (const std::string &input : inputs) {
      const CompilerStep *maker = makers.emplace_back(maker_of(step.locate(input), step.compiler));
      if (maker == nullptr) return;
      const fs::path source = maker->arguments.sources[0];
      arguments.sources.push_back(maker->directory == step.directory ? source : maker->directory / source);
      std::erase(arguments.libraries, input);
      const std::vector<std::string> flags = flags_of_meaning(*maker, step.directory);
      if (!flags.empty() && std::ranges::search(arguments.flags, flags).empty())
        arguments.flags.insert(arguments.flags.begin(), flags.begin(), flags.end());
    }
    for (std::size_t i = 0; i < makers.size(); ++i)
      if (!means_the_same(*makers[i], joined, arguments.sources[i])) return;
    if (!makers.empty()) step = std::move(joined);
  }

private:
  /// A wrapper and the compiler that it starts are both steps, and each goes with its own kind.
  const CompilerStep *maker_of(const fs::path &input, const std::string &compiler) {
    static const RE2 include(R"((?m)^[ \t]*#[ \t]*include\b)", RE2::Latin1);
    const bool is_gone = !fs::is_regular_file(input);
    const std::string text = is_gone ? "" : read_file(input);
    if (is_gone ? was_handled_by_others(input) : RE2::PartialMatch(text, include)) return nullptr;
    const std::string hash = hash_without_times(text);
    const CompilerStep *found = nullptr;
    for (const CompilerStep &each : preprocessors_) {
      if (each.arguments.sources.size() != 1 || !fs::exists(each.locate(each.arguments.sources[0])) ||
          each.locate(each.arguments.sources[0]) == input || (found != nullptr && found->compiler == compiler))
        continue;
      if (is_gone ? !each.arguments.output.empty() && each.output() == input : hash_of_output(each) == hash)
        found = &each;
    }
    return found;
  }

  /// For a file that the build has removed again, as make does with those in the middle of a chain of rules.
  [[nodiscard]] bool was_handled_by_others(const fs::path &file) const {
    return std::ranges::any_of(executions_, [&](const Execution &execution) {
      const std::vector<std::string> &words = execution.arguments;
      const auto names_it = [&](const std::string &word) {
        return (execution.directory / word).lexically_normal() == file;
      };
      const auto is_compilers = [](const std::string &word) { return is_one_of(word, {"-o", "-c"}); };
      return fs::path(words[0]).filename() != "rm" && std::ranges::none_of(words, is_compilers) &&
             std::ranges::any_of(words, names_it);
    });
  }

  const std::string &hash_of_output(const CompilerStep &preprocessor) {
    const auto [known, is_new] = hashes_.try_emplace(&preprocessor);
    if (!is_new) return known->second;
    CompileCommand command{.directory = preprocessor.directory, .arguments = preprocessor.arguments.flags};
    command.arguments.insert(command.arguments.begin(), preprocessor.compiler);
    return known->second =
               hash_without_times(run_compiler(command, {"-E", "-w", preprocessor.arguments.sources[0]}).output);
  }

  static bool means_the_same(CompilerStep maker, const CompilerStep &joined, const std::string &source) {
    maker.arguments.flags = flags_of_meaning(maker, maker.directory);
    const CompileCommand before =
        compile_command(maker.compiler, maker.arguments, maker.arguments.sources[0], maker.directory);
    const CompileCommand after = compile_command(joined.compiler, joined.arguments, source, joined.directory);
    // The system's headers differ with -O, and every copy of the project lies here.
    const fs::path copies = fs::canonical(fs::temp_directory_path());
    try {
      return before == after || preprocessed_project_text(before, copies) == preprocessed_project_text(after, copies);
    } catch (const Error &) {
      return false;
    }
  }

  const std::vector<CompilerStep> &preprocessors_;
  const std::vector<Execution> &executions_;
  std::map<const CompilerStep *, std::string> hashes_;
};

} // namespace

void join_preprocessing(std::vector<CompilerStep> &steps, const std::vector<CompilerStep> &preprocessors,
                        const std::vector<Execution> &executions) {
  if (preprocessors.empty()) return;
  PreprocessingJoiner joiner(preprocessors, executions);
  for (CompilerStep &step : steps) joiner.join(step);
}

} // namespace mixtune
