#include "tool/config/check.h"

#include "support/error.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <re2/re2.h>

namespace mixtune {

namespace {

void validate_numbers(const Check &check) {
  const auto validate_one = [&](std::string_view key, double value) {
    if (!std::isfinite(value) || value < 0)
      throw Error(Status::usage,
                  fmt::format("'{}' is {}, and must be a finite number that is not negative", key, value), check.place);
  };
  const auto validate_relative = [&](std::string_view key, double value) {
    validate_one(key, value);
    if (value <= 1) return;
    const bool lost_minus = value >= 1000 && std::log10(value) == std::round(std::log10(value));
    throw Error(Status::usage,
                fmt::format("'{}' is {}, which allows an error larger than the result itself", key, value), check.place,
                lost_minus ? fmt::format("did you mean 1e-{:.0f}?", std::log10(value))
                           : "a relative error is a fraction: 1e-6 keeps about six digits, and 0.05 is 5%");
  };
  validate_relative("rel", check.rel.value_or(0));
  validate_one("abs", check.abs.value_or(0));
  validate_one("at_most", check.at_most.value_or(0));
  for (const Quantity &quantity : check.quantities) {
    validate_relative(quantity.name, quantity.rel);
    validate_one(quantity.name, quantity.abs);
  }
}

void validate_ensemble(const Check &check) {
  const auto has_sigmas = [](const Quantity &quantity) { return quantity.sigmas > 0; };
  if (!check.ensemble && (check.sigmas || check.spread || std::ranges::any_of(check.quantities, has_sigmas)))
    throw Error(Status::usage, "'sigmas' and 'spread' are for statistics over several runs", check.place,
                "add ensemble = true to the check, and 'runs' to each [[input]]");
  if (!check.ensemble) return;
  if (check.at_most || !check.command.empty() || check.exact_integers || check.norm != Norm::max)
    throw Error(Status::usage, "a check with ensemble = true takes no 'at_most', 'command', 'integers' or 'norm'",
                check.place, "move that key to a [[check]] of its own, which judges a single run");
  if (check.spread && *check.spread <= 1)
    throw Error(Status::usage, "'spread' is a factor, and must be more than 1", check.place,
                "with spread = 2, the spread may halve or double");
}

} // namespace

void validate(const Check &check) {
  const auto refuse = [&](const std::string &cause, const std::string &hint = {}) {
    throw Error(Status::usage, cause, check.place, hint);
  };
  validate_ensemble(check);
  const bool has_threshold = check.rel || check.abs || check.sigmas || check.at_most || !check.quantities.empty();
  const bool reads_text = !check.pattern.empty() || !check.ignore.empty() || check.decimal != 0 || check.thousands != 0;
  if (check.command.empty() && !has_threshold)
    refuse("the check has no threshold",
           "give it 'rel', 'abs', 'at_most', 'quantities' or 'command', as in rel = 1e-6");
  if (!check.command.empty() && (has_threshold || reads_text || check.norm != Norm::max))
    refuse("a check with a 'command' leaves the judging to it, and takes no threshold, norm or pattern",
           "move those keys to a [[check]] of their own");
  if (!check.command.empty() && check.command.find("{candidate}") == std::string::npos)
    refuse("the check's 'command' never reads the candidate's result",
           "name the two files in it, as in \"./compare {reference} {candidate}\"");

  const bool binary =
      check.source == "recorded" || !check.records.empty() ||
      (check.encoding == Encoding::by_name ? check.source.ends_with(".npy") : check.encoding != Encoding::text);
  if (binary && reads_text)
    refuse("'pattern', 'ignore', 'decimal' and 'thousands' are for text, and this source is binary");
  if (check.decimal != 0 && check.decimal == check.thousands)
    refuse("'decimal' and 'thousands' must be different marks");
  if (check.source == "recorded" && check.encoding != Encoding::by_name) refuse("what is recorded has no 'encoding'");
  if (!check.records.empty()) {
    if (check.source.empty() || check.source == "recorded" || check.encoding != Encoding::by_name ||
        !check.command.empty())
      refuse("'records' is for a file that 'source' names, and goes with no 'encoding' or 'command'");
  }
  validate_numbers(check);
}

std::vector<std::string> bounded_labels(const std::vector<Check> &checks) {
  static const RE2 syntax(R"(\\.|\[[^\]]*\]|\(\?[^:)]*[:)]|.[?*])");
  static const RE2 word(R"(([A-Za-z_]\w+))");
  std::vector<std::string> labels;
  for (const Check &check : checks) {
    if (!check.at_most) continue;
    std::string &longest = labels.emplace_back();
    if (check.pattern.find('|') != std::string::npos) continue;
    std::string literals = check.pattern;
    RE2::GlobalReplace(&literals, syntax, " ");
    re2::StringPiece rest(literals);
    for (std::string each; RE2::FindAndConsume(&rest, word, &each);)
      if (each.size() > longest.size()) longest = each;
  }
  return labels;
}

} // namespace mixtune
