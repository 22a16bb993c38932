#include "tool/build/compiler/compiler.h"

#include "support/error.h"
#include "support/paths.h"
#include "support/words.h"
#include "tool/config/response_files.h"

#include <algorithm>
#include <fmt/format.h>
#include <functional>
#include <re2/re2.h>
#include <sstream>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// Whether a flag of the compiler at hand takes the next word as its value.
using TakesValue = std::function<bool(const std::string &)>;

bool takes_value(std::string_view flag) {
  // By convention, -Xtool passes the next word on to that tool.
  if (flag.size() > 2 && flag.starts_with("-X") && flag != "-Xlinker") return flag.find('=') == std::string_view::npos;
  return is_one_of(flag, {"-I",
                          "-D",
                          "-U",
                          "-x",
                          "-isystem",
                          "-iquote",
                          "-idirafter",
                          "-include",
                          "-imacros",
                          "--sysroot",
                          "-isysroot",
                          "--param",
                          "-mllvm",
                          "-target",
                          "-B",
                          "--define-macro",
                          "--undefine-macro",
                          "--include",
                          "--include-directory",
                          "-iprefix",
                          "-iwithprefix",
                          "-iwithprefixbefore",
                          "-include-pch",
                          "-specs",
                          "-J"});
}

bool asks_for_side_files(std::string_view flag) {
  return is_one_of(flag, {"-MD", "-MMD", "-MP"}) || flag.starts_with("-MF") || flag.starts_with("-MT") ||
         flag.starts_with("-Wp,-M") || flag.starts_with("-save-temps");
}

void sort_pair(const std::string &flag, const std::string &value, const fs::path &directory, Arguments &sorted) {
  if (flag == "-o")
    sorted.output = value;
  else if (flag == "-L")
    sorted.libraries.push_back(flag + (directory / value).string());
  else if (flag == "-l")
    sorted.libraries.push_back(flag + value);
  else if (is_one_of(flag, {"-Xlinker", "--linker-options", "-z", "-u"}))
    sorted.libraries.insert(sorted.libraries.end(), {flag, value});
  else if (!is_one_of(flag, {"-MF", "-MT", "-MQ"}))
    sorted.flags.insert(sorted.flags.end(), {flag, value});
}

/// Such as `precise` in Intel's `-fp-model precise`. An input is a file, or at least is named like one.
bool looks_like_value(const std::string &word, const fs::path &directory) {
  static const RE2 option_or_file(R"([-@].*|[^=]*\.[A-Za-z][\w.+]*)", RE2::Latin1);
  std::error_code no_path;
  return !RE2::FullMatch(word, option_or_file) && !is_source_file(word) &&
         !fs::is_regular_file(directory / word, no_path);
}

/// nvcc's names for the options that decide what a command makes, in gcc's spelling. The rest are nvcc's own affair.
std::vector<std::string> in_gcc_spelling(const std::vector<std::string> &words) {
  static const std::map<std::string, std::string> short_names{{"--compile", "-c"},
                                                              {"--preprocess", "-E"},
                                                              {"--generate-dependencies", "-M"},
                                                              {"--output-file", "-o"},
                                                              {"--library", "-l"},
                                                              {"--library-path", "-L"},
                                                              {"--shared", "-shared"},
                                                              {"--x", "-x"},
                                                              {"--generate-dependencies-with-compile", "-MD"},
                                                              {"--dependency-output", "-MF"},
                                                              {"--dependency-target-name", "-MT"},
                                                              {"--include-path", "-I"},
                                                              {"--system-include", "-isystem"}};
  std::vector<std::string> spelled;
  for (const std::string &word : words) {
    const std::size_t equals = word.find('=');
    std::string name = word.substr(0, equals);
    if (short_names.contains(name)) name = short_names.at(name);
    if (equals == std::string::npos)
      spelled.push_back(name);
    else if (is_one_of(name, {"-o", "-l", "-L", "-x", "-I", "-isystem", "-MF", "-MT"}))
      spelled.insert(spelled.end(), {name, word.substr(equals + 1)});
    else
      spelled.push_back(word);
  }
  return spelled;
}

/// Spells out response files, and nvcc's options that look like gcc's.
std::vector<std::string> in_plain_words(std::span<const std::string> given, const fs::path &directory) {
  std::vector<std::string> words;
  for (const std::string &word : expand_response_files(given, directory)) {
    std::vector<std::string> plain{word};
    if (is_one_of(word, {"-dc", "--device-c"}))
      plain = {"-rdc=true", "-c"};
    else if (word == "-lineinfo")
      plain = {"--generate-line-info"};
    words.insert(words.end(), plain.begin(), plain.end());
  }
  return words;
}

/// The names after the colon of a rule for make, which escapes spaces, '#' and '$'.
std::vector<fs::path> parse_rule(std::string_view rule) {
  std::vector<fs::path> files;
  std::string name;
  for (std::size_t i = rule.find(':') + 1; i < rule.size(); ++i) {
    const std::string_view pair = rule.substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$")
      name += rule[++i];
    else if (pair != "\\\n" && rule[i] != ' ' && rule[i] != '\n')
      name += rule[i];
    else if (!name.empty())
      files.emplace_back(std::exchange(name, {}));
  }
  return files;
}

Arguments sort_words(const std::vector<std::string> &words, const fs::path &directory, const TakesValue &has_value) {
  Arguments sorted;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string &word = words[i];
    if (i + 1 < words.size() &&
        (takes_value(word) || is_one_of(word, {"-o", "-L", "-l", "-MF", "-MT", "-MQ", "-Xlinker", "-z", "-u"}) ||
         has_value(word))) {
      sort_pair(word, words[++i], directory, sorted);
    } else if (word.starts_with("-o") || word.starts_with("-L") || word.starts_with("-l")) {
      sort_pair(word.substr(0, 2), word.substr(2), directory, sorted);
    } else if (is_one_of(word, {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"})) {
      sorted.links = false;
      sorted.compiles = sorted.compiles && (word == "-c" || word == "-S");
    } else if (word.starts_with("-Wl,") || word.starts_with("-static") || word.starts_with("-fuse-ld") ||
               is_one_of(word, {"-rdynamic", "-shared", "-s", "-pie", "-no-pie"})) {
      sorted.libraries.push_back(word);
    } else if (word.starts_with('-') || word.starts_with('@')) {
      if (!asks_for_side_files(word)) sorted.flags.push_back(word);
      if (i + 1 < words.size() && looks_like_value(words[i + 1], directory)) sorted.flags.push_back(words[++i]);
    } else if (is_source_file(word)) {
      sorted.sources.push_back(word);
    } else {
      sorted.libraries.push_back(directory / word);
    }
  }
  return sorted;
}

} // namespace

Arguments sort_arguments(std::span<const std::string> given, const fs::path &directory) {
  return sort_words(in_plain_words(given, directory), directory, [](const std::string &) { return false; });
}

const std::string &CompilerOptions::ask(const std::vector<std::string> &arguments, const fs::path &directory) {
  const auto [answer, is_new] = answers_.try_emplace(arguments);
  std::error_code gone;
  if (is_new)
    answer->second = capture({.arguments = arguments,
                              .directory = fs::is_directory(directory, gone) ? directory : "/",
                              .confined = Confined::watched},
                             true)
                         .output;
  return answer->second;
}

Arguments CompilerOptions::sort(const std::string &compiler, std::span<const std::string> given,
                                const fs::path &directory) {
  if (!ask({compiler, "--version"}, directory).starts_with("nvcc:")) return sort_arguments(given, directory);
  return sort_words(in_gcc_spelling(in_plain_words(given, directory)), directory, [&](const std::string &word) {
    if (!word.starts_with('-') || word.find('=') != std::string::npos || word.starts_with("-I") ||
        word.starts_with("-D") || word.starts_with("-L"))
      return false;
    return ask({compiler, "--dryrun", word}, directory).find("argument expected after") != std::string::npos;
  });
}

CompileCommand compile_command(const std::string &compiler, const Arguments &arguments, const std::string &source,
                               const fs::path &directory) {
  CompileCommand command{.directory = directory, .file = (directory / source).string(), .arguments = {compiler}};
  command.arguments.insert(command.arguments.end(), arguments.flags.begin(), arguments.flags.end());
  // A C++ driver reads a .c file as C++, and Clang, which gets only the flags, has to be told.
  const std::string name = fs::path(compiler).filename();
  if (source.ends_with(".c") &&
      (name.find("++") != std::string::npos || name.ends_with("cxx") || name.ends_with("icpc") ||
       name.ends_with("icpx")) &&
      std::ranges::count(arguments.flags, "-x") == 0)
    command.arguments.insert(command.arguments.end(), {"-x", "c++"});
  command.arguments.insert(command.arguments.end(), {"-c", source});
  return command;
}

Command compiler_process(const CompileCommand &command, const std::vector<std::string> &more) {
  Command process{.arguments = command.arguments,
                  .directory = command.directory,
                  .environment = build_environment(),
                  .confined = Confined::watched};
  process.arguments.insert(process.arguments.end(), more.begin(), more.end());
  return process;
}

Captured run_compiler(const CompileCommand &command, const std::vector<std::string> &more) {
  return capture(compiler_process(command, more), true);
}

std::vector<fs::path> included_files(const CompileCommand &command,
                                     const std::function<Captured(const Command &)> &run) {
  Command process = compiler_process(command, {"-M", "-MT", "object"});
  std::erase(process.arguments, "-c");
  const Captured listed = run ? run(process) : capture(process);
  if (listed.exit.ending == Ending::not_started)
    throw Error(Status::usage, fmt::format("the compiler '{}' {}", command.arguments.front(), describe(listed.exit)),
                {}, "name one that is installed, with --compiler or 'compiler' under [build]");
  if (!listed.exit.succeeded())
    throw Error(Status::original_failed, "the original program does not build:" + excerpt(listed.errors), {},
                "the command was: " + quote_words(command.arguments));
  return parse_rule(listed.output);
}

std::string preprocessed_project_text(const CompileCommand &command, const fs::path &root) {
  Command process = compiler_process(command, {"-E", "-w", "-U__FILE__", "-D__FILE__=0", "-U__TIME__", "-D__TIME__=0"});
  std::erase(process.arguments, "-c");
  const Captured run = capture(process);
  if (!run.exit.succeeded()) throw Error(Status::original_failed, "it does not preprocess:" + excerpt(run.errors, 1));
  static const RE2 line_marker(R"re(# \d+ "(.*)"[ \d]*)re", RE2::Latin1);
  std::map<std::string, bool> is_project;
  bool in_project = false;
  std::string text;
  std::istringstream lines(run.output);
  for (std::string line, file; std::getline(lines, line);) {
    if (line.starts_with("# ") && RE2::FullMatch(line, line_marker, &file)) {
      // A name that is no file comes from #line, or has escapes in it. Either way its text may be the project's.
      if (const fs::path path = fs::path(command.directory) / file; !is_project.contains(file))
        is_project[file] = !fs::exists(path) || is_under(fs::canonical(path), root);
      in_project = is_project[file];
    } else if (in_project && line.find_first_not_of(' ') != std::string::npos) {
      text += line + '\n';
    }
  }
  return text;
}

Arguments wrapper_arguments(const std::string &compiler, const fs::path &directory) {
  if (!fs::path(compiler).filename().native().starts_with("mpi")) return {};
  const std::vector<std::string> line = split_words(
      capture({.arguments = {compiler, "-show"}, .directory = directory, .confined = Confined::watched}).output);
  return line.empty() ? Arguments{} : sort_arguments(std::span(line).subspan(1), directory);
}

std::string compiler_version(const CompileCommand &command) {
  return capture({.arguments = {command.arguments.front(), "--version"},
                  .directory = command.directory,
                  .confined = Confined::watched})
      .output;
}

fs::path tuning_include_folder() { return installation_prefix() / "include/mixtune-tuning"; }

std::map<std::string, std::string> build_environment() {
  const char *others = std::getenv("CPATH");
  const std::string folder = tuning_include_folder();
  // ccache would hide compilers from the recorder, and fill the user's cache with candidates.
  return {{"CPATH", others == nullptr || *others == 0 ? folder : folder + ":" + others}, {"CCACHE_DISABLE", "1"}};
}

} // namespace mixtune
