// The steps of the user's own build, and which of them go into the program.
#pragma once

#include "tool/build/builders/builder.h"
#include "tool/build/compiler/compiler_steps.h"

namespace mixtune {

/// One executable of a build.
struct LinkTarget {
  std::filesystem::path directory;
  std::vector<std::string> linker;           ///< As Recipe::linker.
  std::vector<std::filesystem::path> inputs; ///< Sources, objects, libraries, and what the build put into those.
};

struct Compilation {
  CompileCommand command;
  std::filesystem::path product; ///< Its object, or its source if it links as well.
  bool in_program = false;
};

struct BuildSteps {
  std::vector<CompileCommand> commands;       ///< Each source once, without those of other programs.
  std::vector<std::filesystem::path> objects; ///< What each command makes. Empty if it links as well.
  std::set<std::size_t> in_library;           ///< As in Recipe, as is `link`.
  CompileCommand link;
  std::vector<std::filesystem::path> libraries; ///< The shared libraries that the build makes.
  std::vector<PrecompiledHeader> precompiled;
  std::vector<CompileCommand>
      joined; ///< Those of `commands` that stand for a step that preprocesses and one that compiles.

  std::filesystem::path wrapped; ///< As Recipe::wrapped.
  LinkTarget program;
  std::vector<LinkTarget> other_programs;
  std::vector<Compilation> not_analysed; ///< Of other programs' sources, and of a source for the second time.
  std::map<std::filesystem::path, std::set<std::filesystem::path>> library_contents;
};

/// The executable that a compiler links from these arguments, when the build has made none of its libraries.
LinkTarget link_target(const std::string &compiler, const Arguments &arguments, const std::filesystem::path &directory);

/// `compiles` and `links` may be the same list. A build often makes other programs too, such as tests and
/// generators, each with a `main` of its own.
BuildSteps steps_for_program(const std::vector<Execution> &compiles, const std::vector<Execution> &links,
                             const std::filesystem::path &program);

} // namespace mixtune
