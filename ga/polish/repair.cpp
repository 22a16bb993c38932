#include "ga/polish/repair.h"

#include "passes/dataflow/sensitivity.h"

#include <algorithm>
#include <cmath>

namespace mixtune {
namespace {

constexpr double gain_kept = 0.4;
constexpr std::size_t most_suspects = 200;

/// The hazards that the winner exposes on the failing input.
std::vector<Part> exposed_hazards(const Model &model, const Setback &setback, const Formats &formats) {
  std::vector<Part> parts;
  for (const Hazard &hazard : find_hazards(model, setback.weights))
    if (hazard.concern >= Concern::likely && is_exposed(model, hazard, formats)) parts.push_back(hazard.part);
  return parts;
}

/// The winner's sources of error, worst on the failing input first.
std::vector<Part> worst_sources(const Model &model, const Setback &setback, const Formats &formats) {
  const std::vector<Source> sources = find_sources(model, setback.weights);
  std::vector<int> active = active_sources(sources, formats);
  std::ranges::stable_sort(active, std::greater{},
                           [&](int s) { return std::pair(is_fatal(sources[s].weakness), sources[s].amplification); });
  std::vector<Part> parts;
  for (const int s : active) {
    Part &part = parts.emplace_back(Part{.operations = {sources[s].operations.begin(), sources[s].operations.end()}});
    if (sources[s].unit != none) part.units.insert(sources[s].unit);
  }
  return parts;
}

} // namespace

void repair(SearchContext &context, const Setback &setback) {
  const Model &model = context.problem.model;
  const Formats formats = resolve(model, setback.winner);
  const double time = context.cost.time(setback.winner);
  const double slowest = 1 / std::lerp(1.0, 1 / time, gain_kept);
  const std::vector<Part> sources = worst_sources(model, setback, formats);
  const std::array<std::vector<Part>, 3> steps{
      exposed_hazards(model, setback, formats),
      {sources.begin(), sources.begin() + std::min<std::ptrdiff_t>(3, std::ssize(sources))},
      sources};

  Vector vector = setback.winner;
  for (const std::vector<Part> &suspects : steps) {
    const Vector before = vector;
    for (const Part &part : std::span(suspects).first(std::min(suspects.size(), most_suspects))) {
      Vector wider = vector;
      keep_wide(model, part, wider);
      if (context.cost.time(wider) <= slowest) vector = std::move(wider);
    }
    if (vector != before && context.history.run({vector}).front().status == TrialStatus::passed) return;
  }
}

} // namespace mixtune
