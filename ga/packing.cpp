#include "ga/packing.h"

#include "ga/predict/parameters.h"
#include "passes/dataflow/ranges.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace mixtune {
namespace {

Vector with_format(Vector vector, UnitId unit, Format format) {
  vector[unit] = format;
  return vector;
}

/// The units that are predicted to gain from the format, the greatest gain first.
std::vector<UnitId> gainers(const Model &model, const CostModel &cost, const Vector &vector, Format format) {
  const double now = cost.time(vector);
  std::vector<std::pair<double, UnitId>> ranked;
  for (const UnitId u : model.units.ids()) {
    if (!is_tunable(model.units[u]) || !model.units[u].packable || cost.unit_shares()[u] == 0) continue;
    const double time = cost.time(with_format(vector, u, format));
    if (time < now * (1 - parameters::least_packing_gain)) ranked.emplace_back(time, u);
  }
  std::ranges::sort(ranked);
  std::vector<UnitId> units;
  units.reserve(ranked.size());
  for (const auto &[time, unit] : ranked) units.push_back(unit);
  return units;
}

/// Why a buffer that would gain from the format does not have it. Empty if it was never tried.
std::string why_not(UnitId unit, Format format, const ValueRange &range, std::span<const TrialRecord> trials) {
  const std::string_view name = to_string(format);
  if (!fits(range, format))
    return fmt::format("its values, {:.2g} to {:.2g}, do not fit {}", range.smallest, range.largest, name);
  double least_error = INFINITY;
  bool tried = false;
  for (const TrialRecord &record : trials) {
    if (record.vector[unit] != format) continue;
    if (record.trial.status == TrialStatus::passed) return fmt::format("it passed as {}, but gained too little", name);
    tried = true;
    least_error = std::min(least_error, record.trial.error);
  }
  if (std::isfinite(least_error))
    return fmt::format("as {} it failed, by at least {:.3g} times the threshold", name, least_error);
  return tried ? fmt::format("as {} it gave no usable result", name) : "";
}

} // namespace

std::vector<Format> packed_formats(const Problem &problem) {
  std::vector<Format> formats;
  std::ranges::copy_if(problem.formats, std::back_inserter(formats), is_packed);
  std::ranges::sort(formats, std::greater{}, [](Format format) { return traits(format).digits; });
  if (problem.objective == ObjectiveKind::memory) return formats;
  std::ranges::stable_sort(formats, {}, [&](Format format) {
    const Conversions costs = conversions(problem.hardware, format, problem.hardware.vector);
    return costs.load + costs.store;
  });
  return formats;
}

std::vector<UnitId> worth_packing(const Problem &problem, const CostModel &cost, const Vector &vector, Format format) {
  const std::vector<ValueRange> ranges = unit_ranges(problem.model, problem.weights);
  std::vector<UnitId> units = gainers(problem.model, cost, vector, format);
  std::erase_if(units, [&](UnitId unit) { return !fits(ranges[unit], format); });
  return units;
}

bool packs(const Model &model, const Vector &vector) {
  for (const UnitId u : model.units.ids())
    if (is_packed(vector[u]) && vector[u] != model.units[u].original) return true;
  return false;
}

Vector pack_all(const Problem &problem, const CostModel &cost, Vector vector) {
  for (const Format format : packed_formats(problem))
    for (const UnitId unit : worth_packing(problem, cost, vector, format)) vector[unit] = format;
  return vector;
}

void explain_packing(const Problem &problem, const CostModel &cost, std::span<const TrialRecord> trials,
                     const Vector &chosen, std::vector<Evidence> &evidence) {
  const Model &model = problem.model;
  for (const Format format : packed_formats(problem)) {
    const std::vector<ValueRange> ranges = unit_ranges(model, problem.weights);
    for (const UnitId unit : gainers(model, cost, chosen, format)) {
      Evidence &each = evidence[unit];
      if (chosen[unit] == Format::fp64) continue;
      const std::string reason = why_not(unit, format, ranges[unit], trials);
      if (reason.empty()) continue;
      each.reason += (each.reason.empty() ? "" : "; ") + reason;
      each.for_accuracy = chosen[unit] == model.units[unit].original;
    }
    if (format != Format::fp16) continue;
    // A buffer that fell back on bf16 would have three more bits in fp16.
    Vector unpacked_vector = chosen;
    std::ranges::transform(chosen, unpacked_vector.begin(), unpacked);
    for (const UnitId unit : gainers(model, cost, unpacked_vector, format))
      if (!fits(ranges[unit], format)) {
        evidence[unit].lost_in_fp16 = share_lost_in_fp16(ranges[unit]);
        evidence[unit].scale_exponent = scale_for_fp16(ranges[unit]);
      }
  }
}

} // namespace mixtune
