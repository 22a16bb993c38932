#include "ga/polish/repair.h"

#include "ga/genome.h"
#include "ga/predict/parameters.h"

#include <algorithm>
#include <cmath>

namespace mixtune {
namespace {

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

/// All that the winner narrows, least time first.
std::vector<Part> coldest_sources(const SearchContext &context, const Formats &formats) {
  const Model &model = context.problem.model;
  const std::vector<Source> sources = find_sources(model, context.problem.weights);
  std::vector<int> active = active_sources(sources, formats);
  std::ranges::stable_sort(active, {}, [&](int s) {
    const UnitId unit = sources[s].unit != none ? sources[s].unit : model.nodes[sources[s].root].compute;
    return unit == none ? 0 : context.cost.unit_shares()[leader(model, unit)];
  });
  std::vector<Part> parts;
  for (const int s : active)
    if (sources[s].unit != none)
      parts.push_back({.units = {sources[s].unit}});
    else
      parts.push_back({.operations = {sources[s].operations.begin(), sources[s].operations.end()}});
  return parts;
}

/// Widens as many parts as a limit on the predicted time allows.
class Mender {
public:
  Mender(const SearchContext &context, Vector vector)
      : model_(context.problem.model), cost_(context.cost), vector_(std::move(vector)) {}

  [[nodiscard]] const Vector &vector() const { return vector_; }

  /// Parts that cost nothing together may each cost time alone, so it takes them in halves, the first half first.
  void widen(std::span<const Part> parts, double slowest) {
    steps_ = 0;
    take(parts, slowest);
  }

private:
  void take(std::span<const Part> parts, double slowest) {
    if (parts.empty() || ++steps_ > parameters::most_suspects) return;
    Part more = wide_;
    for (const Part &part : parts) more.merge(part);
    for (const bool casts : {false, true}) {
      Vector wider = casts ? with_casts_from(model_, more, resolve(model_, vector_), vector_) : vector_;
      keep_wide(model_, more, wider);
      if (cost_.time(wider) > slowest) continue;
      vector_ = std::move(wider);
      wide_ = std::move(more);
      return;
    }
    if (parts.size() == 1) return;
    take(parts.first(parts.size() / 2), slowest);
    take(parts.subspan(parts.size() / 2), slowest);
  }

  const Model &model_;
  const CostModel &cost_;
  Vector vector_;
  Part wide_;
  std::size_t steps_ = 0;
};

} // namespace

bool repair(SearchContext &context, const Setback &setback) {
  const Model &model = context.problem.model;
  const Formats formats = resolve(model, setback.winner);
  const double time = context.cost.time(setback.winner);
  const double slowest =
      setback.slowdown ? time * *setback.slowdown : 1 / std::lerp(1.0, 1 / time, parameters::gain_kept);
  const auto passes = [&](const Mender &mender) {
    return mender.vector() != setback.winner &&
           context.history.run({mender.vector()}).front().status == TrialStatus::passed;
  };
  const auto is_slight = [&](const Mender &mender) {
    return setback.slowdown && context.cost.time(mender.vector()) <= time * parameters::slight_slowdown;
  };

  // One input has shown that the winner's roundings matter, so those that earn nothing go first. In a patch that
  // widens, each would be a line.
  Mender start(context, setback.winner);
  const bool takes_cold = setback.slowdown && context.problem.origin == nullptr;
  const std::vector<Part> coldest = takes_cold ? coldest_sources(context, formats) : std::vector<Part>();
  start.widen(coldest, time * parameters::free_slowdown);
  if (passes(start)) return true;

  const std::vector<Part> sources = worst_sources(model, setback, formats);
  const std::array<std::vector<Part>, 3> steps{
      exposed_hazards(model, setback, formats),
      {sources.begin(), sources.begin() + std::min<std::ptrdiff_t>(3, std::ssize(sources))},
      sources};
  Mender suspicious = start;
  for (const std::vector<Part> &suspects : steps) {
    suspicious.widen(suspects, slowest);
    if (passes(suspicious)) return is_slight(suspicious);
  }
  start.widen(coldest, slowest);
  return passes(start) && is_slight(start);
}

} // namespace mixtune
