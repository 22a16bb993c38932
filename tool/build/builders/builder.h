// Builds versions of the user's program in scratch folders. Nothing here writes in the user's tree.
#pragma once

#include "passes/model/compile_command.h"
#include "tool/build/builders/build_cache.h"
#include "tool/config/config.h"

#include <functional>
#include <memory>
#include <set>

namespace mixtune {

/// The new text of each file that differs from the user's, by its path relative to Config::root.
using Edits = std::map<std::string, std::string>;

struct Built {
  std::filesystem::path program; ///< Empty if the build failed.
  std::string log;
  std::string fingerprint;  ///< Equal for two builds with the same machine code.
  bool fails_tests = false; ///< The build command made the program, and then failed with no compiler's error.

  [[nodiscard]] bool succeeded() const { return !program.empty(); }
};

/// How the original is built: what the analyzer and the profile build need to know.
struct Recipe {
  std::filesystem::path root; ///< The tree that the commands compile: Config::root, or a built copy of it.
  std::vector<CompileCommand> commands;
  CompileCommand link;              ///< Its arguments are only the libraries and linker flags, with no compiler first.
  std::vector<std::string> linker;  ///< The compiler that links, and its flags. Empty if the link was not seen.
  std::set<std::size_t> in_library; ///< The commands whose objects the link does not name itself.
  std::filesystem::path wrapped;    ///< The executable that the link makes, if the program is a script that starts it.
  std::filesystem::path tree;       ///< The scratch folder that stands for "/", if `root` is a copy.
  BuildCache cache;
};

/// Past those in which candidates are built, so that its program lasts.
constexpr int reference_lane = 8;

struct Outside;

class Builder {
public:
  virtual ~Builder() = default;

  /// Throws Error with status 3 if it takes a build to find out, and that fails.
  virtual const Recipe &recipe() = 0;

  /// What the code that recipe() leaves out can see of the program.
  virtual Outside outside() = 0;

  /// A hash of all that the original is made from: text, commands, compiler and libraries.
  virtual std::string identity() = 0;

  /// Built once. Throws Error with status 3 if it does not build.
  virtual const Built &original() = 0;

  /// How much longer original() would have taken with nothing in the cache.
  [[nodiscard]] virtual double seconds_saved() const { return 0; }

  /// The program lasts until the lane is used again. Builds in different lanes may run at once, after original().
  virtual Built build(int lane, const Edits &edits) = 0;

  /// Makes a clean copy, lets `change` edit it, given the copy of Config::root, and builds it with nothing reused.
  /// The program lasts until the next such build.
  virtual Built build_clean(const std::function<void(const std::filesystem::path &)> &change) = 0;

  /// Every later build links with these flags too, and recipe() has them.
  virtual void link_also(const std::vector<std::string> &flags) = 0;

  /// recipe() for the copy that build_clean() made last.
  virtual Recipe clean_recipe() = 0;
};

/// `scratch` is a folder for the builder alone. `config` must outlive it.
std::unique_ptr<Builder> make_builder(const Config &config, const std::filesystem::path &scratch);

} // namespace mixtune
