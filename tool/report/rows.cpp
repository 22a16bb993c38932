#include "tool/report/rows.h"

#include "support/text.h"
#include "support/words.h"
#include "tool/results/select/unchecked.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <tuple>

namespace mixtune {

namespace {

std::optional<double> best_known_speedup(const TrialSummary &trial) {
  return trial.speedup ? trial.speedup : trial.predicted;
}

/// It completes "Trial 3 ...".
std::string describe_gain(const TrialSummary &trial) {
  if (trial.memory_ratio) return fmt::format("took {:.0f}% of the original's memory", 100 * *trial.memory_ratio);
  if (trial.speedup) return fmt::format("ran {:.2f}x as fast in the search", *trial.speedup);
  return trial.predicted ? fmt::format("is predicted to be {:.2f}x as fast", *trial.predicted) : "was not timed";
}

/// "12.3", "13130", "4.1e+09"
std::string multiple_text(double ratio) {
  return ratio >= 100 && ratio < 1e6 ? fmt::format("{:.0f}", ratio) : fmt::format("{:.3g}", ratio);
}

double gain_of(const TrialSummary &trial) {
  return trial.memory_ratio ? 1 / *trial.memory_ratio : best_known_speedup(trial).value_or(0);
}

} // namespace

std::vector<VariableRow> variable_rows(const Outcome &outcome) {
  const Model &model = outcome.model;
  std::vector<UnitFindings> units = outcome.units;
  units.resize(model.units.size(), {.group = none});
  int groups = 0;
  for (const UnitFindings &unit : units) groups = std::max(groups, unit.group + 1);

  std::vector<VariableRow> rows;
  for (const Variable &variable : model.variables) {
    const Unit &unit = model.units[variable.unit];
    const Format format = outcome.vector[variable.unit];
    if (is_compute(unit) && (format == Format::follow || gene_kind(variable.name))) continue;
    if (units[variable.unit].group == none) units[variable.unit].group = groups++;
    rows.push_back({&variable, variable.place.file == none ? "" : model.files[variable.place.file].path, unit.original,
                    format, unit.pin ? &*unit.pin : nullptr, units[variable.unit]});
  }
  std::ranges::stable_sort(rows, {}, [](const VariableRow &row) { return row.variable->place; });
  return rows;
}

std::vector<bool> find_front(std::span<const TrialSummary> trials) {
  std::vector<std::size_t> order;
  for (std::size_t t = 0; t < trials.size(); ++t)
    if (trials[t].excess && std::isfinite(*trials[t].excess) && best_known_speedup(trials[t])) order.push_back(t);
  std::ranges::sort(order, {},
                    [&](std::size_t t) { return std::pair(*trials[t].excess, -*best_known_speedup(trials[t])); });

  // The original is the first point of the front. A prediction never pushes a measurement off it.
  std::vector<bool> front(trials.size());
  double fastest = 1;
  double fastest_measured = 1;
  for (const std::size_t t : order) {
    const double speedup = *best_known_speedup(trials[t]);
    front[t] = speedup > (trials[t].speedup ? fastest_measured : fastest);
    fastest = std::max(fastest, speedup);
    if (trials[t].speedup) fastest_measured = std::max(fastest_measured, speedup);
  }
  return front;
}

std::size_t count_changes(const Model &model, const Vector &vector) {
  return std::ranges::count_if(model.variables, [&](const Variable &variable) {
    return vector[variable.unit] != model.units[variable.unit].original && !gene_kind(variable.name);
  });
}

std::string program_name(const Outcome &outcome) {
  if (!outcome.program.empty()) return outcome.program;
  const std::vector<VariableRow> rows = variable_rows(outcome);
  const auto best = std::ranges::max_element(rows, {}, [](const VariableRow &row) {
    return std::pair(row.variable->scope == "main", row.findings.time_share);
  });
  return best == rows.end() ? "" : best->file;
}

std::string describe_input(const Outcome &outcome, const CheckResult &result) {
  const InputSummary input = result.input < std::ssize(outcome.inputs) ? outcome.inputs[result.input] : InputSummary{};
  std::string text = fmt::format("input {}", result.input);
  if (!input.description.empty()) text += fmt::format(" ({})", input.description);
  if (input.joined) return text + ", no longer held out: it joined the search";
  return result.holdout ? text + ", held out" : text;
}

std::string describe(const BuildVariant &variant) {
  return variant.command.empty() ? quote_words(variant.flags) : "'" + variant.command + "'";
}

std::string describe_verdict(const Outcome &outcome) {
  if (!outcome.is_tuned()) return outcome.reason;
  std::string gain = outcome.widened && !outcome.float_build ? "widened to meet its thresholds, " : "";
  const std::string build = outcome.build_with() ? ", built with " + describe(*outcome.build_with()) : "";
  if (outcome.predicted_speedup)
    return gain + fmt::format("predicted {:.2f}x as fast on {}{}; not measured", *outcome.predicted_speedup,
                              outcome.search.hardware, build);
  if (outcome.memory)
    gain += fmt::format("peak memory from {:.1f} MiB to {:.1f} MiB, ", std::ldexp(outcome.memory->original, -20),
                        std::ldexp(outcome.memory->tuned, -20));
  return gain +
         fmt::format("{:.2f}x {} ({:.0f}% interval {:.2f}x to {:.2f}x)", outcome.speedup.median,
                     gain.empty() ? "faster" : "as fast", 100 * outcome.confidence, outcome.speedup.low,
                     outcome.speedup.high) +
         build;
}

std::vector<std::string> describe_miss(const Outcome &outcome) {
  if (outcome.is_tuned()) return {};
  const TrialSummary *passed = nullptr;
  const TrialSummary *failed = nullptr;
  // A trial that gains nothing would have been no patch, however small its error.
  const auto distance = [&](const TrialSummary &trial) {
    return std::tuple(!outcome.widened && gain_of(trial) <= 1, *trial.excess, -gain_of(trial));
  };
  for (const TrialSummary &trial : outcome.trials) {
    if (trial.passed && (passed == nullptr || gain_of(trial) > gain_of(*passed))) passed = &trial;
    if (!trial.passed && trial.excess > 1 && std::isfinite(*trial.excess) &&
        (failed == nullptr || distance(trial) < distance(*failed)))
      failed = &trial;
  }

  std::vector<std::string> lines;
  if (failed != nullptr)
    lines.push_back(fmt::format("The nearest miss is trial {}, whose error is {} times the threshold. It {}",
                                failed - outcome.trials.data(), multiple_text(*failed->excess),
                                describe_gain(*failed)));
  if (passed != nullptr)
    lines.push_back(fmt::format("The best that passed in the search is trial {}. It {}", passed - outcome.trials.data(),
                                describe_gain(*passed)));
  if (lines.empty() && !outcome.trials.empty())
    lines.push_back("No trial has an error that can be measured. Trial 0 failed: " + outcome.trials[0].failure);
  if (outcome.trials.empty() && outcome.search.ceiling)
    lines.push_back(fmt::format("No trial was run. The cost model predicts {:.2f}x at best", *outcome.search.ceiling));
  return lines;
}

std::string describe_outcome(const Outcome &outcome) {
  if (!outcome.is_tuned()) return "unchanged";
  return outcome.unchecked.empty() ? "tuned" : "tuned, but " + not_checked(outcome.unchecked);
}

std::string describe_timing(const Outcome &outcome) {
  if (!outcome.is_tuned() || outcome.timed_pairs == 0) return {};
  return fmt::format("{:.3g} s before and {:.3g} s after, from {} pairs of fresh runs ({})", outcome.original_seconds,
                     outcome.tuned_seconds, outcome.timed_pairs, outcome.timer);
}

std::string describe_neighbours(const Outcome &outcome) {
  if (!outcome.neighbours) return {};
  const NeighbourSummary &sample = *outcome.neighbours;
  return fmt::format("{} of {} neighbouring inputs passed: a pass rate of at least {:.1f}%, with {:.0f}% confidence",
                     sample.passed, sample.runs, std::floor(1000 * sample.low) / 10, 100 * sample.confidence);
}

std::vector<std::string> describe_reach(const Outcome &outcome) {
  if (!outcome.reach) return {};
  const Reach &reach = *outcome.reach;
  std::vector<std::string> lines;
  if (reach.inputs == 1 && !outcome.neighbours && outcome.holds_for.empty())
    lines.emplace_back("only one input was tried; hold out a larger one to see how the error grows");
  if (!reach.profiled)
    lines.emplace_back("no profile of the program's values was made, so hazards were not looked for");
  if (reach.changed_statements > 0)
    lines.push_back(fmt::format("input 0 ran {} of the {} whose formats change ({}%)", reach.statements_run,
                                counted(reach.changed_statements, "statement"),
                                100 * reach.statements_run / reach.changed_statements));
  if (!reach.unrun.empty())
    lines.push_back(fmt::format("input 0 did not run the code at {}{}, which the patch changes", reach.unrun.front(),
                                reach.unrun.size() > 1 ? " and " + counted(reach.unrun.size() - 1, "more place") : ""));
  if (reach.cleared_hazards > 0)
    lines.push_back(fmt::format("the patch narrows {}, so keep to the inputs and ranges in which it held",
                                counted(reach.cleared_hazards, "possible hazard")));
  if (const std::optional<ErrorGrowth> &growth = reach.growth) {
    const std::string span =
        fmt::format("as {} goes from {:.6g} to {:.6g}", growth->measure, growth->smallest, growth->largest);
    lines.push_back(growth->limit
                        ? fmt::format("{}, the error grows with its power {:.2g}; by extrapolation it exceeds "
                                      "the threshold at about {:.2g}",
                                      span, growth->exponent, *growth->limit)
                        : span + ", the error shows no growth");
  }
  return lines;
}

std::string describe(const CostlyPin &pin) {
  return fmt::format(
      "{}:{}: '{}' stays fp64: {}; {}without this pin, {:.2f}x is predicted, if the checks allow it", pin.file,
      pin.line, pin.variable, pin.reason,
      pin.time_share > 0 ? fmt::format("it holds {:.0f}% of the time, and ", std::max(1.0, 100 * pin.time_share)) : "",
      pin.predicted);
}

std::string describe(const Risk &risk) { return fmt::format("{}:{}: {}", risk.file, risk.line, risk.text); }

std::string describe(const LeftOut &entry) {
  return fmt::format("{}{}{} ({})", entry.label.empty() ? "" : "'" + entry.label + "' at ", entry.place,
                     entry.count > 1 ? fmt::format(" and {} more", entry.count - 1) : "", entry.reason);
}

std::vector<Advice> distinct_warnings(std::span<const Advice> warnings) {
  const auto topic = [](const Advice &advice) { return advice.topic.empty() ? advice.text : advice.topic; };
  std::vector<Advice> distinct;
  for (const Advice &warning : warnings)
    if (std::ranges::find(distinct, topic(warning), topic) == distinct.end()) distinct.push_back(warning);
  return distinct;
}

std::vector<LeftOut> distinct_left_out(std::span<const LeftOut> left_out) {
  const auto key = [](const LeftOut &entry) {
    return std::tuple(entry.check, entry.label.empty() ? entry.place : entry.label, entry.reason);
  };
  std::vector<LeftOut> distinct;
  for (const LeftOut &entry : left_out)
    if (std::ranges::find(distinct, key(entry), key) == distinct.end()) distinct.push_back(entry);
  return distinct;
}

} // namespace mixtune
