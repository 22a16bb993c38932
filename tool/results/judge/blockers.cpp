#include "tool/results/judge/blockers.h"

#include "tool/results/judge/json_forms.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <map>
#include <re2/re2.h>

namespace mixtune {

namespace {

constexpr std::size_t max_named = 4;

/// What fp64 and fp32 leave of a zero, in a problem whose numbers are near 1. Only used to recognise one.
constexpr double round_off = 1e-8;
constexpr double narrow_round_off = 1e-3;

/// Round-off is about 5e8 times as large in fp32. A number that grows by a factor outside these is something else.
constexpr double least_growth = 100;
constexpr double most_growth = 1e12;

/// A result that must be allowed more than this is wrong, whatever the threshold.
constexpr double loosest_advice = 0.01;

/// Enough to show that a mean has moved by less than one standard deviation.
constexpr int ensemble_runs = 80;

/// A number, by its label or else its place, over the comparisons that it failed.
struct Suspect {
  Difference first;
  std::size_t failures = 0;
  double largest_change = 0;
  double least_relative_change = HUGE_VAL;
  bool lost = false; ///< Some candidate made it NaN or infinite.

  /// It grows as round-off does, so it is itself an error and no result.
  [[nodiscard]] bool is_residual() const {
    const double size = std::abs(first.expected);
    if (lost) return false;
    if (size == 0) return largest_change < narrow_round_off;
    return size < round_off && least_relative_change > least_growth && largest_change < most_growth * size;
  }
};

std::vector<Suspect> find_suspects(std::span<const Comparison *const> failed) {
  std::map<std::string, Suspect> suspects;
  for (const Comparison *comparison : failed) {
    std::map<std::string, const Difference *> once;
    for (const Difference &number : comparison->failures) {
      const std::string &key = number.label.empty() ? number.place : number.label;
      Suspect &suspect = suspects.try_emplace(key, Suspect{number}).first->second;
      if (once.emplace(key, &number).second) ++suspect.failures;
      const double change = std::abs(number.actual - number.expected);
      suspect.lost |= !std::isfinite(change);
      suspect.largest_change = std::max(suspect.largest_change, change);
      suspect.least_relative_change = std::min(suspect.least_relative_change, change / std::abs(number.expected));
    }
  }
  std::vector<Suspect> common;
  for (const auto &[key, suspect] : suspects)
    if (suspect.failures == failed.size()) common.push_back(suspect);
  std::ranges::sort(common, {}, [](const Suspect &suspect) { return suspect.first.index; });
  return common;
}

/// A TOML string that holds a regular expression for the label.
std::string expression_for(std::string label) {
  RE2::GlobalReplace(&label, R"([\\.+*?()|\[\]{}^$])", R"(\\\0)");
  RE2::GlobalReplace(&label, R"(['\x00-\x1f\x7f])", ".");
  return "'" + label + "'";
}

double next_power_of_ten(double value) { return std::pow(10.0, std::ceil(std::log10(value))); }

/// A heading is not on its numbers' lines, and an array has no lines.
bool has_label_on_its_line(const Suspect &suspect) {
  const Difference &number = suspect.first;
  return !number.label.empty() && number.column.empty() && !number.place.ends_with(']') &&
         !number.place.starts_with("recorded:");
}

/// The lines that would let the nearest candidate pass, whose error was `least_error`. The likeliest is first.
std::vector<std::string> remedies(const Check &check, std::span<const Suspect> suspects, double least_error) {
  double change = 0;
  std::string labels;
  std::string columns;
  for (const Suspect &suspect : suspects) {
    change = std::max(change, suspect.largest_change);
    if (has_label_on_its_line(suspect)) labels += (labels.empty() ? "" : ", ") + expression_for(suspect.first.label);
    if (!suspect.first.column.empty())
      columns +=
          fmt::format("{}{} = {{ abs = {:.0e} }}", columns.empty() ? "" : ", ",
                      dump_json(nlohmann::json(suspect.first.column)), next_power_of_ten(suspect.largest_change));
  }
  const bool all_residuals = std::ranges::all_of(suspects, &Suspect::is_residual);
  std::vector<std::string> ways;
  if (!all_residuals) {
    const double rel = next_power_of_ten(least_error);
    const bool faulty =
        std::ranges::any_of(suspects, [](const Suspect &each) { return each.lost || each.first.integer; });
    if (!faulty && check.rel && !check.abs && check.quantities.empty() && rel <= loosest_advice)
      ways.push_back(fmt::format("rel = {:.0e}  # the nearest candidate's error is {:.1e}", rel, least_error));
    return ways;
  }
  if (!labels.empty())
    ways.push_back(fmt::format("ignore = [{}]  # and bound them with 'at_most' in a check of their own", labels));
  if (!columns.empty())
    ways.push_back(fmt::format("quantities = {{ {} }}  # a tolerance for just these columns", columns));
  // This one would also let through any result that is smaller than it.
  if (ways.empty())
    ways.push_back(
        fmt::format("abs = {:.0e}  # if so small a difference matters in no number", next_power_of_ten(change)));
  return ways;
}

std::string table_at(const std::string &place) {
  return place.empty() ? "the one that 'mixtune init' writes" : "the one at " + place;
}

std::string configuration_for(const Check &check, std::span<const std::string> ways) {
  if (ways.empty()) return {};
  std::string text = fmt::format("[[check]]  # in {}\n{}", table_at(check.place), ways[0]);
  for (const std::string &way : ways.subspan(1)) text += "\n# or: " + way;
  return text;
}

/// An ensemble for these numbers, whose runs differ in the inputs' real arguments. Empty if some input has none.
std::string ensemble_for(const Check &check, std::span<const Suspect> suspects, std::span<const Input> inputs) {
  static const RE2 real(R"([-+]?(\d+\.\d*|\.\d+)([eE][-+]?\d+)?)");
  std::string text;
  for (const Input &input : inputs) {
    std::vector<std::string> args = input.args;
    for (std::string &each : args)
      if (RE2::FullMatch(each, real)) each = fmt::format("{{perturb:{}}}", each);
    if (args == input.args) return {};
    text += fmt::format("[[input]]  # in {}\nargs = {}\nruns = {}\n", table_at(input.place),
                        dump_json(nlohmann::json(args)), ensemble_runs);
  }
  std::vector<std::string> quantities;
  for (const Suspect &suspect : suspects)
    if (const std::string &name = suspect.first.column.empty() ? suspect.first.label : suspect.first.column;
        !name.empty())
      quantities.push_back(dump_json(nlohmann::json(name)) + " = { sigmas = 1 }");
  if (text.empty() || quantities.empty()) return {};
  return text +
         fmt::format("[[check]]  # in place of {}\n{}ensemble = true\nquantities = {{ {} }}", table_at(check.place),
                     check.source.empty() ? "" : fmt::format("source = {}\n", dump_json(nlohmann::json(check.source))),
                     fmt::join(quantities, ", "));
}

/// Where a field passes through zero, a few of its many numbers have large relative errors, however good it is.
bool needs_norm(const Check &check, std::span<const Suspect> suspects, const Comparison &nearest) {
  constexpr std::uint64_t smallest_field = 100;
  return check.rel && !check.abs && check.norm == Norm::max && !check.ensemble && nearest.compared >= smallest_field &&
         2 * nearest.failed < nearest.compared &&
         std::ranges::none_of(
             suspects,
             [](const Suspect &each) {
               return each.lost || each.first.integer || has_label_on_its_line(each) || each.is_residual();
             });
}

Advice advise(const Check &check, std::span<const Suspect> suspects, const Comparison &nearest, std::size_t failed,
              std::size_t all, std::span<const Input> inputs) {
  const double least_error = nearest.error;
  std::string numbers;
  for (const Suspect &suspect : suspects) {
    const Difference &number = suspect.first;
    std::string_view kind = number.integer ? "a count" : "a result";
    if (suspect.is_residual()) kind = number.expected == 0 ? "a zero" : "a round-off residual";
    if (suspect.lost) kind = "which becomes NaN or infinite";
    numbers +=
        fmt::format("{}{}{} ({}, {})", numbers.empty() ? "" : ", ",
                    number.label.empty() ? "" : "'" + number.label + "' at ", number.place, number.expected, kind);
  }
  const std::vector<std::string> ways = remedies(check, suspects, least_error);
  std::string configuration = configuration_for(check, ways);
  std::string comment =
      ways.empty() ? "" : "; if it matters, keep it, and loosen the threshold only if the science allows";
  if (needs_norm(check, suspects, nearest)) {
    configuration = configuration_for(check, std::vector<std::string>{R"(norm = "linf")"});
    comment = fmt::format(
        "; only {} of {} numbers fail. If they are a field's values near zero, judge them beside its largest value",
        nearest.failed, nearest.compared);
  } else if (least_error > loosest_advice && check.rel && !suspects[0].is_residual()) {
    configuration = check.ensemble ? "" : ensemble_for(check, suspects, inputs);
    comment = "; that is more than rounding, so do not loosen the threshold";
    if (!check.ensemble)
      comment += configuration.empty()
                     ? ". If the program is chaotic or random, give it a seed or a starting value as an "
                       "argument, so that statistics over several runs can be compared (docs/noise.md)"
                     : ". If the program is chaotic, compare statistics over several runs (docs/noise.md)";
  }
  if (suspects[0].is_residual()) comment = ": no narrower format can meet a relative threshold on such a number";
  return {fmt::format("{} blocked {}{}", numbers,
                      failed == all ? "every candidate" : fmt::format("{} of {} runs of candidates", failed, all),
                      comment),
          configuration};
}

} // namespace

std::vector<Advice> find_blockers(std::span<const Check> checks, std::span<const Comparison> comparisons,
                                  std::span<const Input> inputs) {
  std::vector<Advice> advice;
  for (int c = 0; c < std::ssize(checks); ++c) {
    std::size_t all = 0;
    std::vector<const Comparison *> failed;
    std::vector<const Comparison *> mismatched;
    for (const Comparison &comparison : comparisons) {
      if (comparison.check != c) continue;
      ++all;
      if (!comparison.passed) (comparison.failures.empty() ? mismatched : failed).push_back(&comparison);
    }
    if (all > 1 && mismatched.size() == all && !std::isfinite(mismatched[0]->error) &&
        std::ranges::all_of(mismatched, [&](const Comparison *m) { return m->reason == mismatched[0]->reason; }))
      advice.push_back({"every candidate failed in the same way: " + mismatched[0]->reason});
    if (checks[c].at_most) continue;

    std::vector<Suspect> suspects = find_suspects(failed);
    const bool blocks_all = failed.size() + mismatched.size() == all;
    // An ordinary result that only some candidates miss is the threshold doing its job.
    if (!blocks_all || std::ranges::any_of(suspects, &Suspect::is_residual))
      std::erase_if(suspects, [](const Suspect &suspect) { return !suspect.is_residual(); });
    if (suspects.size() > max_named) suspects.resize(max_named);
    if (suspects.empty()) continue;
    const Comparison &nearest = *std::ranges::min(failed, {}, &Comparison::error);
    advice.push_back(advise(checks[c], suspects, nearest, blocks_all ? all : failed.size(), all, inputs));
  }
  return advice;
}

} // namespace mixtune
