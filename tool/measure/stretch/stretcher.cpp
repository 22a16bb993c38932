#include "tool/measure/stretch/stretcher.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace mixtune {
namespace {

/// A gross error is past both of these: a multiple of the threshold, and a share of the number.
constexpr double gross_excess = 100;
constexpr double gross_share = 0.01;

/// An original whose result has grown by this much has become unstable, as it does with too long a time step.
constexpr double blow_up = 1e15;

/// No float holds it exactly.
constexpr double fraction = 0.37;

bool is_gross(const Judgement &judgement) {
  return judgement.comparisons.empty() || std::ranges::any_of(judgement.comparisons, [](const Comparison &each) {
           if (each.passed || !each.worst) return false;
           const double difference = std::abs(each.worst->actual - each.worst->expected);
           return !std::isfinite(difference) || (std::isfinite(each.error) && excess(each) >= gross_excess &&
                                                 difference >= gross_share * std::abs(each.worst->expected));
         });
}

bool original_blew_up(const Judgement &judgement, std::span<const CheckResult> given) {
  double usual = 1;
  for (const CheckResult &result : given)
    if (result.comparison.worst) usual = std::max(usual, std::abs(result.comparison.worst->expected));
  const auto is_huge = [&](const Difference &each) { return !(std::abs(each.expected) < blow_up * usual); };
  return std::ranges::any_of(judgement.comparisons, [&](const Comparison &each) {
    return !each.passed && ((each.worst && is_huge(*each.worst)) || std::ranges::any_of(each.failures, is_huge));
  });
}

} // namespace

Stretcher::Stretcher(MovedInputs &moved, InputSet &inputs, Progress &progress, std::span<const CheckResult> checks,
                     double seconds)
    : moved_(moved), inputs_(inputs), progress_(progress), checks_(checks.begin(), checks.end()), allowance_(seconds),
      findings_(moved.numbers().size()) {
  for (int n = 0; n < std::ssize(findings_); ++n) {
    const GivenNumber &number = moved.numbers()[n];
    const std::size_t before = climbs_.size();
    add_ladders(n, number.whole ? whole_ladders(number.value) : real_ladders(number.value), number.whole);
    findings_[n].fixed = climbs_.size() == before;
    // In a file, a fraction could put the reading of all that follows out of step.
    if (!number.whole || number.where != GivenNumber::Where::argument) continue;
    add_ladders(n, {{.ahead = {number.value + std::copysign(fraction, number.value)}, .rank = 1}}, false);
    climbs_.back().probes_fraction = true;
  }
}

void Stretcher::add_ladders(int number, std::vector<Ladder> ladders, bool whole, int later) {
  const GivenNumber &given = moved_.numbers()[number];
  Rung start{given.value, inputs_.baseline(given.input).seconds()};
  for (const CheckResult &result : checks_)
    if (result.input == given.input) start.error = std::max(start.error, excess(result.comparison));
  for (Ladder &ladder : ladders) {
    ladder.held = {start};
    ladder.rank += later;
    if (!ladder.ahead.empty()) climbs_.push_back({number, std::move(ladder), whole});
  }
}

/// The patch runs too, and some time must be left for the other ladders.
double Stretcher::seconds_for_a_run(const Climb &climb) const {
  const double share = (allowance_ - spent_) / (2 * (1 + moved_.runs_to_make()));
  // Until a ladder has shown its cost, a run that may never end gets only what a factor of ten could take.
  return climb.ladder.held.size() > 1 ? share : std::min(share, 1 + (15 * climb.ladder.held[0].seconds));
}

std::optional<StretchFailure> Stretcher::next_failure(const std::filesystem::path &program) {
  // Every number gets a first step. After that, cheap steps go before costly ones.
  const auto order = [](const Climb &each) {
    const Ladder &ladder = each.ladder;
    const double cost = predict_seconds(ladder, ladder.ahead.front()) / ladder.held.front().seconds;
    return ladder.rank == 0 ? 0 : (1 + ladder.rank) * std::sqrt(cost);
  };
  while (!climbs_.empty() && spent_ < allowance_) {
    const auto first = std::ranges::min_element(climbs_, {}, order);
    Climb next = std::move(*first);
    climbs_.erase(first);
    // The prediction may be short by half.
    const std::optional<double> value = next_value(next.ladder, seconds_for_a_run(next) / 1.5, next.whole);
    if (!value) continue;
    const Stopwatch clock;
    std::optional<StretchFailure> failure = climb(std::move(next), *value, program);
    spent_ += clock.seconds();
    if (failure) return failure;
  }
  return std::nullopt;
}

std::optional<StretchFailure> Stretcher::climb(Climb current, double value, const std::filesystem::path &program) {
  const GivenNumber &number = moved_.numbers()[current.number];
  Findings &findings = findings_[current.number];
  if (findings.failed.contains(value)) return std::nullopt;
  if (findings.held.contains(value)) {
    go_on(std::move(current), findings.held.at(value));
    return std::nullopt;
  }
  const MovedInputs::Made made = moved_.make(number, value, seconds_for_a_run(current));
  const std::string &description = made.input.description;
  if (!made.input.baseline) {
    progress_.log(fmt::format("{} is dropped: {}", description, made.failure.substr(0, made.failure.find('\n'))));
    findings.refused |= !made.too_slow && !current.probes_fraction;
    return std::nullopt;
  }
  Baseline &baseline = *made.input.baseline;
  Judgement judgement = baseline.judge_once(program);
  if (!judgement.passed())
    return weigh({made.input, std::move(judgement), current.number, value, factor_between(number.value, value)});
  if (current.probes_fraction && is_as_given(number.input, judgement)) return std::nullopt;

  const double error = excess(judgement.comparisons);
  progress_.log(fmt::format("{} holds, with {:.2g} of the allowed error", description, error));
  longest_run_ = std::max(longest_run_, baseline.seconds() / current.ladder.held.front().seconds);
  if (current.probes_fraction) add_ladders(current.number, real_ladders(number.value), false, 1);
  go_on(std::move(current), findings.held[value] = {value, baseline.seconds(), error});
  return std::nullopt;
}

void Stretcher::go_on(Climb current, const Rung &rung) {
  Ladder &ladder = current.ladder;
  // A value that was drawn back is the last that there is time for.
  if (rung.value != ladder.ahead.front()) return;
  ladder.held.push_back(rung);
  ++ladder.rank;
  ladder.ahead.erase(ladder.ahead.begin());
  if (!ladder.ahead.empty()) climbs_.push_back(std::move(current));
}

std::optional<StretchFailure> Stretcher::weigh(StretchFailure failure) {
  Findings &findings = findings_[failure.number];
  const std::string &description = failure.input.description;
  // Where the patch has no program at all, a flag has selected code that was never analysed.
  const bool was_built = !failure.judgement.run.files.out.empty();
  if (!was_built || original_blew_up(failure.judgement, checks_)) {
    progress_.log(
        fmt::format("{} is dropped: {}", description, was_built ? "the original blows up" : failure.judgement.failure));
    findings.refused |= was_built;
    return std::nullopt;
  }
  failure.fragile = !failure.input.baseline->agrees_with_itself();
  failure.gross = !failure.fragile && is_gross(failure.judgement);
  findings.refused |= failure.fragile;
  if (!failure.fragile) findings.failed.insert(failure.value);
  progress_.log(failure.fragile ? description + " is dropped: the original does not agree with itself"
                                : fmt::format("{} fails: {}", description, failure.judgement.failure));
  return failure;
}

bool Stretcher::is_as_given(int input, const Judgement &judgement) const {
  return std::ranges::all_of(checks_, [&](const CheckResult &result) {
    return result.input != input || judgement.comparisons[result.comparison.check].error == result.comparison.error;
  });
}

std::vector<HeldRange> Stretcher::ranges() const {
  std::vector<HeldRange> ranges;
  for (std::size_t n = 0; n < findings_.size(); ++n) {
    const GivenNumber &number = moved_.numbers()[n];
    const auto &[held, failed, refused, fixed] = findings_[n];
    if (held.empty() && failed.empty()) continue;
    HeldRange range{number.input, number.name, number.value, number.value, number.value};
    for (const auto &[value, rung] : held) {
      const auto [low, high] = std::minmax(value, number.value);
      if (failed.lower_bound(low) != failed.upper_bound(high)) continue;
      range.from = std::min(range.from, value);
      range.to = std::max(range.to, value);
    }
    if (!failed.empty()) range.fails_at = std::ranges::min(failed, {}, std::bind_front(factor_between, number.value));
    ranges.push_back(std::move(range));
  }
  return ranges;
}

int Stretcher::untried() const {
  return static_cast<int>(std::ranges::count_if(findings_, [](const Findings &each) {
    return each.held.empty() && each.failed.empty() && !each.refused && !each.fixed;
  }));
}

bool Stretcher::pushed_all() const {
  return std::ranges::all_of(findings_, [](const Findings &each) {
    return !each.held.empty() || (each.failed.empty() && (each.refused || each.fixed));
  });
}

} // namespace mixtune
