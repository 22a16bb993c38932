#include "tool/measure/timing/sequential.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace mixtune {
namespace {

struct Allowance {
  int count;
  double share; ///< Of the risk, what this look and the earlier ones may use.
};

/// Most of the risk goes to the early looks, since a clear gain should cost few runs.
constexpr std::array<Allowance, 8> allowances{
    {{7, 0.32}, {10, 0.6}, {14, 0.72}, {19, 0.82}, {27, 0.88}, {40, 0.93}, {56, 0.97}, {80, 1}}};

} // namespace

std::vector<Look> plan_looks(double risk) {
  // Each value is below the median with a chance of one half, and a low end is too high if `dropped` or fewer are.
  // chance[k] is that of k such values so far, with no low end too high yet.
  std::vector<double> chance{1};
  double used = 0;
  std::vector<Look> looks;
  for (const auto &[count, share] : allowances) {
    while (std::ssize(chance) <= count) {
      chance.push_back(0);
      for (std::size_t k = chance.size() - 1; k > 0; --k) chance[k] = (chance[k] + chance[k - 1]) / 2;
      chance[0] /= 2;
    }
    int below = 0;
    for (; used + chance[below] <= share * risk / 2; ++below) used += std::exchange(chance[below], 0);
    if (below > 0) looks.push_back({count, below - 1});
  }
  return looks;
}

double risk_after(int earlier_tries) {
  // The last look could not meet a much smaller risk, and what is left by then is too little to matter.
  constexpr int most_halvings = 60;
  return std::ldexp(1 - confidence_level, -std::min(earlier_tries, most_halvings));
}

Interval median_interval(std::vector<double> values, int dropped) {
  std::ranges::sort(values);
  return {median(values), values[dropped], values[values.size() - 1 - dropped]};
}

} // namespace mixtune
