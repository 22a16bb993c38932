#include "passes/model/configuration.h"

#include <fmt/format.h>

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

std::string describe_unreadable(std::span<const Configuration> configurations) {
  constexpr int most_listed = 3;
  std::string list;
  int count = 0;
  for (const Configuration &each : configurations)
    if (each.kind == ConfigurationKind::unreadable && ++count <= most_listed)
      list += fmt::format("{}'{}' ({})", list.empty() ? "" : ", ", each.name, each.failure);
  if (count > most_listed) list += fmt::format(" and {} more, which 'mixtune analyze' lists", count - most_listed);
  return count == 0 ? "" : "the patch is not checked in configurations that cannot be parsed here: " + list;
}

std::vector<std::string> float_build_flags(std::span<const Configuration> configurations) {
  for (const Configuration &each : configurations)
    if (each.kind == ConfigurationKind::float_build && !each.overrides) return each.flags;
  return {};
}

} // namespace mixtune
