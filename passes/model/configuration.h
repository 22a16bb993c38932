// The other ways to build a project, which a patch must keep working.
#pragma once

#include "passes/model/compile_command.h"
#include "passes/model/ids.h"

#include <cstdint>
#include <span>

namespace mixtune {

enum class ConfigurationKind : std::uint8_t {
  rewritten,       ///< Its code is part of the model.
  float_build,     ///< The project's own switch makes its doubles floats. It is only validated.
  other_precision, ///< That switch picks some other type. Likewise.
  unreadable,      ///< It does not parse here, so what it could touch is pinned.
};

inline bool picks_precision(ConfigurationKind kind) {
  return kind == ConfigurationKind::float_build || kind == ConfigurationKind::other_precision;
}

struct Configuration {
  ConfigurationKind kind = ConfigurationKind::rewritten;
  /// Each is -D, -U or -fopenmp, and wins over what the commands and the project's own files say of that macro.
  std::vector<std::string> flags;
  /// Whether it takes more than the flags to select it, as when the project's files define one of the macros.
  bool overrides = false;
  /// The sources that were read for it, without `flags`. In a model, `root_placeholder` stands for the root.
  std::vector<CompileCommand> commands;
  std::vector<std::vector<FileId>> files; ///< For each of those, the files of the model that it reads.
  std::string name;    ///< For messages: its flags, its command, or the folder of sources that only it compiles.
  std::string failure; ///< Why some of it could not be read.
};

/// What the user says of them.
struct OtherConfigurations {
  std::vector<Configuration> named; ///< Here `flags` may be any. Without `commands`, those of the build are meant.
  std::vector<std::string> ignored; ///< Globs for the names of those that need not keep working.
};

constexpr const char *root_placeholder = "{root}";

/// Replaces a folder in the command's paths.
void move_folder(CompileCommand &command, const std::string &from, const std::string &to);

/// A sentence that names those in which no patch can be checked here. Empty if there are none.
std::string describe_unreadable(std::span<const Configuration> configurations);

/// The flags that select the project's own float build. Empty if none was found, or if it takes more than flags.
std::vector<std::string> float_build_flags(std::span<const Configuration> configurations);

} // namespace mixtune
