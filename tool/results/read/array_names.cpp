#include "tool/results/read/array_names.h"

namespace mixtune {

int quantity_of_array(std::span<const Quantity> quantities, std::string_view path) {
  const auto is_step = [&](std::size_t at) { return at == path.size() || path[at] == '/' || path[at] == '@'; };
  int best = -1;
  std::pair<std::size_t, std::size_t> best_fit;
  for (int q = 0; q < std::ssize(quantities); ++q) {
    const std::string &given = quantities[q].name;
    const bool from_root = given.starts_with('/');
    const std::string_view name = std::string_view(given).substr(from_root ? 1 : 0);
    for (std::size_t at = path.find(name); at != std::string_view::npos; at = path.find(name, at + 1)) {
      const std::pair fit{at + name.size(), given.size()};
      const bool starts = at == 0 || (!from_root && (is_step(at - 1) || path[at] == '@'));
      if (!starts || !is_step(fit.first) || fit <= best_fit) continue;
      best = q;
      best_fit = fit;
    }
  }
  return best;
}

} // namespace mixtune
