#include "passes/model/configuration.h"

namespace mixtune {

void move_folder(CompileCommand &command, const std::string &from, const std::string &to) {
  const auto move = [&](std::string &text) {
    if (const std::size_t at = (text + "/").find(from + "/"); at != std::string::npos)
      text.replace(at, from.size(), to);
  };
  move(command.directory);
  move(command.file);
  for (std::string &argument : command.arguments) move(argument);
}

std::vector<std::string> float_build_flags(std::span<const Configuration> configurations) {
  for (const Configuration &each : configurations)
    if (each.kind == ConfigurationKind::float_build && !each.overrides) return each.flags;
  return {};
}

} // namespace mixtune
