#include "tool/results/ensemble/ensemble.h"

#include "support/error.h"
#include "tool/results/select/labels.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace mixtune {
namespace {

/// Of one check, over all the runs of one program.
constexpr std::size_t max_sampled_values = 1'000'000;

/// Empty for a number that the check does not judge.
std::optional<EnsembleTolerance> allowance_of(const Check &check, int quantity) {
  EnsembleTolerance allowance{check.rel.value_or(0), check.abs.value_or(0), check.sigmas.value_or(0)};
  if (quantity >= 0) {
    const Quantity &named = check.quantities[quantity];
    allowance = {named.rel, named.abs, named.sigmas};
  } else if (!check.rel && !check.abs && !check.sigmas) {
    return std::nullopt;
  }
  allowance.spread = check.spread.value_or(allowance.spread);
  return allowance;
}

/// The first key that is given. Errors are stated in its unit.
double threshold_of(const EnsembleTolerance &allowance) {
  if (allowance.rel > 0) return allowance.rel;
  return allowance.abs > 0 ? allowance.abs : allowance.sigmas;
}

std::vector<double> values_of(const Sample &sample, std::size_t number) {
  std::vector<double> values;
  for (const std::vector<double> &run : sample) values.push_back(run[number]);
  return values;
}

std::string explain_failure(const std::string &name, const StatisticChange &change, int runs) {
  const std::string values = fmt::format("{} is {:.7g} over {} runs, and the original's is {:.7g}", name,
                                         change.candidate, runs, change.original);
  if (std::isinf(change.bound))
    return values + ", which is too near zero for a tolerance to be known; give the check 'abs'";
  return fmt::format("{}: the change is {:.3g} times what is allowed, and may be {:.3g} times", values, change.seen,
                     change.bound);
}

} // namespace

double threshold_of(const Check &check) {
  return threshold_of(*allowance_of(check, check.quantities.empty() ? -1 : 0));
}

std::string describe_runs(std::optional<int> runs) {
  return runs ? fmt::format("about {} runs", *runs) : "over a million runs";
}

std::string EnsembleCheck::Number::name(std::string_view statistic) const {
  return fmt::format("the {} of {} at {}", statistic, label.empty() ? "the number" : "'" + label + "'", place);
}

template <class Visit> void EnsembleCheck::for_each_selected(const RunFiles &run, Visit visit) const {
  const std::unique_ptr<Stream> stream = source_.open(run);
  Labels labels(check().quantities);
  std::uint64_t index = 0;
  while (const Token *token = stream->next()) {
    if (!token->is_number()) continue;
    const int quantity = labels.quantity(*token);
    if (allowance_of(check(), quantity)) visit(*token, quantity, index, *stream);
    ++index;
  }
}

EnsembleCheck::EnsembleCheck(const Check &check, const RunFiles &original, int runs) : source_(check, original) {
  const std::string &source = source_.check.source;
  // Where results vary too, nothing shows that a number is a time or an echo of the seed.
  if ((source == "stdout" || source == "stderr") && check.pattern.empty() && check.ignore.empty() &&
      allowance_of(check, -1))
    throw Error(Status::usage, fmt::format("an ensemble check must say which numbers in {} are results", source),
                check.place, "select them with 'pattern', or give tolerances only in 'quantities', or use 'ignore'");
  std::vector<bool> named(check.quantities.size());
  for_each_selected(original, [&](const Token &number, int quantity, std::uint64_t index, const Stream &stream) {
    if ((numbers_.size() + 1) * runs > max_sampled_values)
      throw Error(Status::usage,
                  fmt::format("with {} runs, an ensemble check can judge at most {} numbers, and {} has more", runs,
                              numbers_.size(), source),
                  check.place, "select a few with 'pattern' or 'quantities', or have the program print averages");
    if (quantity >= 0) named[quantity] = true;
    numbers_.push_back({index, stream.place(), name_of(number), *allowance_of(check, quantity)});
  });
  if (const auto unknown = std::ranges::find(named, false); unknown != named.end())
    throw Error(Status::usage,
                fmt::format("no number in {} has the label or heading '{}'", source,
                            check.quantities[unknown - named.begin()].name),
                check.place);
  if (numbers_.empty())
    throw Error(Status::original_failed,
                fmt::format("there is nothing to compare in {}: the check selects no number", source), check.place);
}

std::vector<double> EnsembleCheck::read(const RunFiles &run) const {
  std::vector<double> values;
  std::size_t count = 0;
  for_each_selected(run, [&](const Token &number, int, std::uint64_t, const Stream &stream) {
    const auto value = static_cast<double>(number.value);
    if (!std::isfinite(value)) throw Error(Status::original_failed, "a number is NaN or infinite", stream.place());
    if (++count <= numbers_.size()) values.push_back(value);
  });
  if (count != numbers_.size())
    throw Error(Status::original_failed,
                fmt::format("the check selects {} numbers, and {} in the original's first run", count, numbers_.size()),
                check().source);
  return values;
}

Comparison EnsembleCheck::compare(const Sample &original, const Sample &candidate) const {
  Comparison comparison{.threshold = threshold_of(check()), .compared = numbers_.size()};
  StatisticChange worst;
  std::string worst_name;
  std::vector<Noise> noises;
  bool surely_over = false;
  for (std::size_t n = 0; n < numbers_.size(); ++n) {
    const Number &number = numbers_[n];
    const auto [mean, spread] = test_equivalence(values_of(original, n), values_of(candidate, n), number.allowance);
    noises.push_back({mean.noise, spread.noise});
    const StatisticChange &change = spread.bound > mean.bound ? spread : mean;
    surely_over |= mean.least > 1 || spread.least > 1;
    if (change.bound > 1) ++comparison.failed;
    if (change.bound <= worst.bound) continue;
    const std::string statistic = &change == &mean ? "mean" : "spread";
    worst = change;
    worst_name = number.name(statistic);
    comparison.threshold = threshold_of(number.allowance);
    comparison.worst = {number.index, number.place,
                        number.label.empty() ? statistic : statistic + " of " + number.label, change.original,
                        change.candidate};
  }
  comparison.passed = worst.bound <= 1;
  comparison.error = std::isinf(worst.bound) ? HUGE_VAL : worst.bound * comparison.threshold;
  if (comparison.passed) return comparison;
  const auto runs = static_cast<int>(original.size());
  comparison.reason = explain_failure(worst_name, worst, runs);
  comparison.undecided =
      !surely_over && std::isfinite(worst.bound) && false_fail_rate(noises, runs) > wanted_false_fail_rate;
  if (comparison.undecided)
    comparison.reason += "; with this much noise, an unchanged program needs " + describe_runs(runs_needed(noises));
  else if (worst.seen < 1)
    comparison.reason += "; more runs would narrow that";
  return comparison;
}

Outlook EnsembleCheck::outlook(const Sample &original) const {
  std::vector<Noise> noises;
  noises.reserve(numbers_.size());
  for (std::size_t n = 0; n < numbers_.size(); ++n)
    noises.push_back(noise_of_independent_runs(values_of(original, n), numbers_[n].allowance));
  const auto noisiest =
      std::ranges::max_element(noises, {}, [](const Noise &noise) { return std::max(noise.mean, noise.spread); });
  return {false_fail_rate(noises, std::ssize(original)), runs_needed(noises),
          numbers_[noisiest - noises.begin()].name(noisiest->mean >= noisiest->spread ? "mean" : "spread")};
}

} // namespace mixtune
