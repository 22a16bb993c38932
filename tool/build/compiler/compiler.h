// What mixtune needs to know about compiler command lines, and what it asks a compiler.
#pragma once

#include "passes/model/compile_command.h"
#include "support/process/process.h"

#include <span>

namespace mixtune {

/// A compiler's arguments, sorted by the step that uses them.
struct Arguments {
  std::vector<std::string> sources;
  std::vector<std::string> flags;     ///< For compiling and linking. None of them names an output.
  std::vector<std::string> libraries; ///< Objects, libraries and linker flags, with absolute paths.
  std::string output;
  bool compiles = true; ///< False when it only preprocesses.
  bool links = true;
};

/// The `given` words follow the compiler's name, in a command that runs in `directory`. They are read as gcc would.
Arguments sort_arguments(std::span<const std::string> given, const std::filesystem::path &directory);

/// Sorts arguments as the compiler at hand reads them. nvcc is asked which of its options take a value, once for each.
class CompilerOptions {
public:
  Arguments sort(const std::string &compiler, std::span<const std::string> given,
                 const std::filesystem::path &directory);

private:
  const std::string &ask(const std::vector<std::string> &arguments, const std::filesystem::path &directory);

  std::map<std::vector<std::string>, std::string> answers_;
};

/// The command that compiles one source with these flags, less "-o".
CompileCommand compile_command(const std::string &compiler, const Arguments &arguments, const std::string &source,
                               const std::filesystem::path &directory);

/// The process that runs the command with `more` arguments.
Command compiler_process(const CompileCommand &command, const std::vector<std::string> &more);

/// Runs that process. Its log is in `output`.
Captured run_compiler(const CompileCommand &command, const std::vector<std::string> &more);

/// Every file that the command reads, as the compiler names it. `run` stands for capture(). Throws Error
/// (original_failed).
std::vector<std::filesystem::path> included_files(const CompileCommand &command,
                                                  const std::function<Captured(const Command &)> &run = {});

/// What the preprocessor makes of the files under `root`, without blank lines and the names of files. Two commands that
/// give the same text give the source the same meaning. Throws Error (original_failed).
std::string preprocessed_project_text(const CompileCommand &command, const std::filesystem::path &root);

/// The flags that a wrapper such as mpicc adds, which Clang needs too. Nothing for a plain compiler.
Arguments wrapper_arguments(const std::string &compiler, const std::filesystem::path &directory);

std::string compiler_version(const CompileCommand &command);

/// The folder whose mixtune.h records and times.
std::filesystem::path tuning_include_folder();

/// What every build adds to its environment, so that it finds that header.
std::map<std::string, std::string> build_environment();

} // namespace mixtune
