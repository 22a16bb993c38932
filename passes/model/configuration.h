// The other ways to build a project, which a patch must keep working.
#pragma once

#include "passes/model/compile_command.h"

#include <cstdint>
#include <span>

namespace mixtune {

enum class ConfigurationKind : std::uint8_t {
  rewritten,       ///< Its code is part of the model.
  float_build,     ///< The project's own switch makes its doubles floats. It is only validated.
  other_precision, ///< That switch picks some other type. Likewise.
  unreadable,      ///< It does not parse here, so what it could touch is pinned.
};

struct Configuration {
  ConfigurationKind kind = ConfigurationKind::rewritten;
  std::vector<std::string> flags; ///< They follow those of each command.
  /// Whether the project's files define one of these macros themselves, so that the flags alone do not select it.
  bool overrides = false;
  std::vector<CompileCommand> commands; ///< The sources that were read for it, without `flags`.
  std::string name;                     ///< For messages: its flags, its command, or the source that only it compiles.
  std::string failure;                  ///< Why it is unreadable.
};

/// The flags that select the project's own float build. Empty if none was found, or if it takes more than flags.
std::vector<std::string> float_build_flags(std::span<const Configuration> configurations);

} // namespace mixtune
