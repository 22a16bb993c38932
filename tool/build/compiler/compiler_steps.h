// Finds the runs of compilers among all the programs that a build starts.
#pragma once

#include "tool/build/compiler/compiler.h"
#include "tool/build/compiler/executions.h"

#include <algorithm>

namespace mixtune {

/// One run of a compiler, which compiles, links or both.
struct CompilerStep {
  std::string compiler;
  std::filesystem::path directory;
  Arguments arguments;
  bool is_joined = false; ///< The build preprocessed its sources in a step of their own.

  [[nodiscard]] std::filesystem::path locate(const std::filesystem::path &name) const {
    return std::filesystem::weakly_canonical(directory / name);
  }

  [[nodiscard]] bool makes_library() const { return std::ranges::count(arguments.libraries, "-shared") > 0; }

  [[nodiscard]] std::filesystem::path output(const std::filesystem::path &source = {}) const {
    if (!arguments.output.empty()) return locate(arguments.output);
    return locate(arguments.links ? "a.out" : source.stem().concat(".o"));
  }
};

struct PrecompiledHeader {
  std::filesystem::path file;
  CompileCommand command; ///< That makes it.
};

struct CompilerSteps {
  std::vector<CompilerStep> steps; ///< They name headers in place of precompiled ones.
  std::vector<PrecompiledHeader> precompiled;
};

/// If it is a compiler at all.
bool only_preprocesses(const Execution &execution);

/// A program with an unfamiliar name counts if the build had it make machine code from a source or from objects, no
/// other compiler explains that file, and it can preprocess. Only that last test runs it, in an empty folder.
CompilerSteps find_compiler_steps(const std::vector<Execution> &executions);

} // namespace mixtune
