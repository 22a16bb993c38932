#include "tool/commands/tune/arithmetic.h"

#include "passes/dataflow/frames/offsets.h"
#include "passes/dataflow/frames/scales.h"
#include "passes/rewrite/plan/frame_edits.h"
#include "support/text.h"
#include "tool/build/bisection.h"
#include "tool/build/float_build.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mixtune {
namespace {

ArithmeticChange change_at(const Model &model, Transform kind, UnitId unit, std::string text) {
  const Place place = place_of(model, unit);
  return {std::string(to_string(kind)), model.files[place.file].path, place.line, std::move(text)};
}

ArithmeticChange describe_change(const Model &model, const LoopChange &change) {
  std::set<std::string> functions;
  for (const NodeId n : change.nodes) functions.insert(model.nodes[n].name);
  std::string text = "sums in lanes and short blocks";
  if (change.kind == Transform::math)
    text = fmt::format("calls the vector form of {}, with gcc and glibc on x86-64", fmt::join(functions, ", "));
  if (change.kind == Transform::refine)
    text = fmt::format("has {} factor in float, and correct its solution in double", fmt::join(functions, ", "));
  return change_at(model, change.kind, leader(model, change.gene), std::move(text));
}

/// One for each buffer, or for each single number if there is none.
void describe_frame(const Model &model, const Frame &frame, std::vector<ArithmeticChange> &changes) {
  const auto variable_of = [&](UnitId unit) { return model.variables[model.units[unit].variables.front()]; };
  const bool has_buffer =
      std::ranges::any_of(frame.units, [&](const auto &each) { return variable_of(each.first).buffer; });
  for (const auto &[unit, shift] : frame.units)
    if (const Variable variable = variable_of(unit); variable.buffer || !has_buffer)
      changes.push_back(
          shift.exponent != 0
              ? change_at(model, Transform::scale, unit,
                          fmt::format("stores '{}' in units of 2^{}", variable.name, shift.exponent))
              : change_at(model, Transform::offset, unit,
                          fmt::format("stores '{}' as its difference from {}", variable.name, shift.offset)));
}

std::optional<SpeedupInterval> time_without_narrowing(Project &project, InputSet &inputs, const Vector &vector) {
  Baseline &baseline = inputs.baseline(inputs.confirming());
  if (baseline.input().build) return std::nullopt;
  const Built built = project.builder().build(0, project.edits(choose_without_narrowing(project.model(), vector)));
  if (!built.succeeded()) return std::nullopt;
  const std::optional<Speedup> speedup =
      measure_speedup(baseline, Timer(project.config(), baseline),
                      {inputs.original(), inputs.original(), built.program}, {.min_gain = 0});
  return speedup ? std::optional(speedup->interval) : std::nullopt;
}

} // namespace

void choose_frames(Project &project, double tolerance, Weights &weights, Progress &progress) {
  const std::set<Transform> &wanted = project.config().search.transform;
  if (!weights.profiled || widens(project) || has_merged_frames(project.sources())) return;
  const Statements statements(project.model());
  Shifts shifts = wanted.contains(Transform::scale) ? choose_scales(statements, weights) : Shifts();
  if (wanted.contains(Transform::offset)) choose_offsets(statements, weights, tolerance, shifts);
  if (shifts.empty()) return;
  project.install_frames(make_frames(statements, shifts));
  shift_weights(project.model(), weights);
  std::vector<ArithmeticChange> changes;
  for (const Frame &frame : project.model().frames) describe_frame(project.model(), frame, changes);
  for (const ArithmeticChange &change : changes) progress.log("a patch that narrows it " + change.text);
}

void add_transformations(Project &project, InputSet &inputs, const Confirmation &winner, bool on_cluster,
                         Progress &progress, Outcome &outcome) {
  const Model &model = project.model();
  std::set<UnitId> genes;
  for (const Transformation &each : choose(model, winner.vector).transformations) {
    if (const auto *frame = std::get_if<const Frame *>(&each)) describe_frame(model, **frame, outcome.transformations);
    if (const auto *change = std::get_if<LoopChange>(&each);
        change != nullptr && genes.insert(leader(model, change->gene)).second)
      outcome.transformations.push_back(describe_change(model, *change));
  }
  // The other kinds gain nothing in double.
  const auto gains_alone = [](const ArithmeticChange &each) {
    return each.kind == to_string(Transform::sums) || each.kind == to_string(Transform::math);
  };
  if (std::ranges::none_of(outcome.transformations, gains_alone) || !winner.speedup || on_cluster) return;
  progress.phase("timing the same arithmetic in double");
  outcome.speedup_in_double = time_without_narrowing(project, inputs, winner.vector);
}

} // namespace mixtune
