#include "tool/measure/confirm/wide_instruments.h"

#include "ga/widen/wide_view.h"
#include "passes/dataflow/hazards/instruments.h"
#include "support/error.h"
#include "support/words.h"

#include <fmt/format.h>
#include <utility>

namespace mixtune {
namespace {

std::vector<int> inputs_that_pass_zeros(const Config &config, InputSet &inputs) {
  std::vector<int> found;
  for (int input = 0; input < inputs.size(); ++input)
    for (int check = 0; check < std::ssize(config.checks) && inputs.has_baseline(input); ++check)
      if (inputs.baseline(input).reference().passes_zero(check)) {
        found.push_back(input);
        break;
      }
  return found;
}

} // namespace

void require_wide_instruments(const Config &config, InputSet &inputs, const Problem &problem) {
  for (const Hazard &hazard : problem.hazards)
    if (hazard.concern == Concern::binding && is_stuck(problem, hazard.part) &&
        !inputs_that_pass_zeros(config, inputs).empty())
      throw Error(Status::original_failed,
                  fmt::format("a check would pass a zero, and a pin keeps what is measured at {} in fp32",
                              describe(problem.model, problem.model.nodes[hazard.node].place)));
}

std::string find_hidden_drift(Project &project, InputSet &inputs, const Problem &problem, const Vector &vector) {
  const Config &config = project.config();
  const std::vector<int> at_risk = inputs_that_pass_zeros(config, inputs);
  if (at_risk.empty() || config.search.widen) return {};
  Edits tried = project.edits(vector);
  for (const Part &part : find_measuring_parts(problem.model, project.sources(), bounded_labels(config.checks))) {
    Vector wider = vector;
    keep_wide(problem.model, part, wider);
    if (problem.origin != nullptr) fit_to_origin(*problem.origin, wider);
    const Edits edits = project.edits(wider);
    if (edits == std::exchange(tried, edits)) continue;
    const Built built = project.builder().build(0, edits);
    if (!built.succeeded()) return "it does not build with its instruments in fp64:" + excerpt(built.log, 1);
    for (const int input : at_risk) {
      Baseline &baseline = inputs.baseline(input);
      const Judgement judgement = baseline.judge_once(built.program);
      if (judgement.comparisons.empty())
        return fmt::format("on input {}, with its instruments in fp64, {}", input, judgement.failure);
      for (const Comparison &comparison : judgement.comparisons)
        if (!comparison.passed && baseline.reference().passes_zero(comparison.check))
          return fmt::format("the best candidate passes on input {} only because it measures in fp32; with its "
                             "instruments in fp64, {}",
                             input, comparison.reason);
    }
  }
  return {};
}

} // namespace mixtune
