#include "passes/model/configuration.h"

namespace mixtune {

std::vector<std::string> float_build_flags(std::span<const Configuration> configurations) {
  for (const Configuration &each : configurations)
    if (each.kind == ConfigurationKind::float_build && !each.overrides) return each.flags;
  return {};
}

} // namespace mixtune
