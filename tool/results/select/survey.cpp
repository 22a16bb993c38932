#include "tool/results/select/survey.h"
#include "support/globs.h"

#include "support/error.h"
#include "tool/results/judge/tally.h"
#include "tool/results/select/labels.h"
#include "tool/results/select/unchecked.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <ranges>

namespace mixtune {

namespace {

constexpr std::size_t max_listed = 50;
constexpr std::string_view varies = "varies between runs";
constexpr std::string_view clocked = "depends on the clock or on the memory in use";

/// A program says for itself what its results are, if it records them. So does a pattern.
bool is_traced(const Check &check) { return check.pattern.empty() && check.source != "recorded"; }

class Surveyor {
public:
  Surveyor(CheckSource &source, std::span<const RunFiles> runs, std::span<const FalsifiedRun> falsified_runs)
      : source_(source), original_(runs[0]),
        variation_(
            find_variation(source, runs, is_traced(source.check) ? falsified_runs : std::span<const FalsifiedRun>())),
        labels_(source.check.quantities), named_(source.check.quantities.size()) {}

  Survey run() && {
    if (!variation_.untraced.empty()) survey_.warnings.push_back(untraced_clocks(variation_.untraced));
    for (const std::uint64_t line : std::views::keys(source_.rules.loose_lines))
      list({}, "the part of a line that varies between runs or with the clock",
           [&] { return fmt::format("{}:{}", source_.check.source, line); });
    const std::unique_ptr<Stream> stream = source_.open(original_);
    while (const Token *token = stream->next()) {
      if (token->kind == Token::Kind::clock) list({}, "date or time of day", [&] { return stream->place(); });
      if (token->is_number()) add(*token, *stream);
    }
    if (!source_.check.implied) {
      if (numbers_ > 0) refuse_unknown_quantities();
      refuse_if_nothing_remains();
    }
    // Under a norm, many small numbers may add up to more than the threshold.
    if (survey_.largest > 0 && !zero_fails_ && (source_.check.norm == Norm::max || source_.check.norm == Norm::linf))
      survey_.warnings.push_back({fmt::format("the threshold is as large as every number in {}, so a program that gave "
                                              "only zeros would pass; see whether its exponent lacks a minus sign",
                                              source_.check.source)});
    survey_.variation = std::move(variation_);
    return std::move(survey_);
  }

private:
  void add(const Token &number, const Stream &stream) {
    const std::uint64_t index = numbers_++;
    const int quantity = labels_.quantity(number);
    const std::optional<Quantity> tolerance = tolerance_of(source_.check, quantity);
    if (quantity >= 0) named_[quantity] = true;
    if (labels_seen_.size() < 8 && !source_.check.quantities.empty())
      labels_seen_.emplace(number.column.empty() ? number.label : number.column);
    if (!tolerance && !source_.check.at_most) return;

    const std::string_view reason = reason_to_leave_out(index, quantity >= 0, tolerance.has_value());
    if ((reason == varies || reason == clocked) && !number.integer && !name_of(number).empty()) result_varies_ = true;
    if (!reason.empty()) {
      survey_.skipped.insert(index);
      list(name_of(number), reason, [&] { return stream.place(); });
    } else if (std::isfinite(number.value)) {
      ++(number.integer ? integers_ : survey_.reals);
      add_size(number, tolerance);
    } else if (non_finite_++ == 0) {
      survey_.warnings.push_back({fmt::format("the original itself has a NaN or infinity at {}", stream.place())});
    }
  }

  /// A number that the user has named is a result, whatever reaches it.
  [[nodiscard]] std::string_view reason_to_leave_out(std::uint64_t index, bool named, bool has_tolerance) const {
    if (!named && variation_.timings.contains(index)) return "wall-clock time or speed";
    if (!named && variation_.sizes.contains(index)) return "size in bytes";
    if (has_tolerance && variation_.varies.contains(index)) return varies;
    return !named && variation_.clocked.contains(index) ? clocked : "";
  }

  void add_size(const Token &number, const std::optional<Quantity> &tolerance) {
    const long double size = std::abs(number.value);
    survey_.largest = std::max(survey_.largest, size);
    const bool zero_fails = !tolerance || size > tolerance->abs + (tolerance->rel * size);
    zero_fails_ |= zero_fails;
    survey_.zero_passes |= !zero_fails && source_.check.norm == Norm::max;
  }

  /// Past the limit, the numbers of one reason share a last entry.
  template <class Place> void list(std::string label, std::string_view reason, Place place) {
    std::vector<LeftOut> &entries = survey_.left_out;
    const auto find = [&] {
      return std::ranges::find_if(entries, [&](const LeftOut &e) { return e.label == label && e.reason == reason; });
    };
    if (entries.size() >= max_listed && find() == entries.end()) label.clear();
    if (const auto entry = find(); entry != entries.end())
      ++entry->count;
    else
      entries.push_back({.place = place(), .label = label, .reason = std::string(reason), .count = 1});
  }

  void refuse_unknown_quantities() const {
    const auto unknown = std::ranges::find(named_, false);
    if (unknown == named_.end()) return;
    std::string seen;
    for (const std::string &label : labels_seen_)
      if (!label.empty()) seen += fmt::format("{}'{}'", seen.empty() ? "its labels include " : ", ", label);
    throw Error(Status::usage,
                fmt::format("no number in {} has the label or heading '{}'", source_.check.source,
                            source_.check.quantities[unknown - named_.begin()].name),
                source_.check.place, seen);
  }

  void refuse_if_nothing_remains() const {
    // Sizes and counts that are echoed beside a random result would pass any candidate.
    if (survey_.reals > 0 || (integers_ > 0 && !result_varies_)) return;
    const Check &check = source_.check;
    std::string cause = check.pattern.empty() ? "it holds no number" : "the pattern matches no number";
    if (non_finite_ > 0) cause = "it holds only NaN or infinity";
    std::string hint = "print the results, or name their file as the check's 'source'";
    if (!check.pattern.empty()) hint = "the pattern's groups must hold the numbers, as in 'Energy\\s*=\\s*(\\S+)'";
    const std::vector<LeftOut> &entries = survey_.left_out;
    if (!entries.empty()) {
      const auto varying =
          std::ranges::find_if(entries, [](const LeftOut &e) { return e.reason == varies || e.reason == clocked; });
      const LeftOut &first = varying == entries.end() ? entries[0] : *varying;
      cause = fmt::format("{}{} is left out ({}), and {}", first.label.empty() ? "" : "'" + first.label + "' at ",
                          first.place, first.reason, integers_ > 0 ? "only integers remain" : "nothing remains");
      hint =
          first.reason == varies || first.reason == clocked
              ? "seed the program's random numbers, or compare statistics over several runs: give the input 'runs' and the check ensemble = true (docs/noise.md)"
              : "print the results too; if this number is one, select it with 'pattern'";
    }
    if (check.source == "stdout" && check.pattern.empty() && !result_varies_)
      hint += "; if the program tests its own result, 'mixtune init' writes a check for that verdict";
    if (check.source == "stdout" && std::filesystem::is_regular_file(original_.err) &&
        !std::filesystem::is_empty(original_.err))
      hint += "; if the results are on standard error, give the check source = \"stderr\"";
    if (const std::set<std::string> files = unchecked_files({&check, 1}, original_);
        check.source == "stdout" && !files.empty())
      hint = fmt::format("the program writes {}; {}", list_files(files),
                         how_to_check(check, series_of(*files.begin(), files)));
    throw Error(Status::original_failed, fmt::format("there is nothing to compare in {}: {}", check.source, cause),
                check.place, hint);
  }

  const CheckSource &source_;
  const RunFiles &original_;
  Variation variation_;
  Labels labels_;
  std::vector<bool> named_;
  std::set<std::string> labels_seen_;
  Survey survey_;
  std::uint64_t numbers_ = 0;
  std::uint64_t integers_ = 0;
  std::uint64_t non_finite_ = 0;
  bool result_varies_ = false;
  bool zero_fails_ = false; ///< A zero in the place of some number would fail.
};

} // namespace

Survey survey(CheckSource &source, std::span<const RunFiles> runs, std::span<const FalsifiedRun> falsified_runs) {
  return Surveyor(source, runs, falsified_runs).run();
}

} // namespace mixtune
