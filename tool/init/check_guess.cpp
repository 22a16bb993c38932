#include "tool/init/check_guess.h"

#include "passes/model/error.h"
#include "tool/compare/globs.h"
#include "tool/compare/unchecked.h"
#include "tool/config/config_file.h"
#include "tool/init/line_pattern.h"
#include "tool/init/series.h"
#include "tool/report/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace mixtune {
namespace {

constexpr std::size_t max_sources = 8;
constexpr std::size_t max_named_series = 24;

/// Round-off in fp64 is below this share of a problem's numbers, and grows by the second factor in fp32.
constexpr double round_off_share = 1e-8;
constexpr double fp32_growth = 1 << 29;

/// A series that falls by this factor is taken for the history of a residual.
constexpr double convergence = 1e-6;

constexpr std::string_view formula = "# Each number must keep |new - old| <= abs + rel * |old|.\n";

double power_of_ten_above(double value) { return std::pow(10.0, std::ceil(std::log10(value))); }

std::string source_line(const Check &check) {
  return check.source.empty() ? "" : fmt::format("source = {}\n", toml_string(check.source));
}

std::string plain_table(const Check &check) {
  std::string table = "[[check]]\n" + source_line(check);
  if (check.rel) table += fmt::format("rel = {}\n", *check.rel);
  if (check.abs) table += fmt::format("abs = {}\n", *check.abs);
  return table;
}

/// The guesses for one source.
class Guesser {
public:
  Guesser(const Check &given, const CheckSource &source, const ResultSummary &summary, const RunFiles &run)
      : given_(given), source_(source), series_(summary.series), run_(run),
        threshold_(given.rel ? *given.rel : *given.abs) {
    for (const Series &series : series_)
      if (!is_sensitive(series)) scale_ = std::max(scale_, series.largest);
    if (scale_ == 0) scale_ = 1;
  }

  std::string tables() && {
    const bool arrays = std::ranges::all_of(series_, &Series::in_array) && !series_.empty();
    for (const Series &series : series_)
      if (!series.name.empty() && named_++ < max_named_series) add(series, arrays);
    std::string table = plain_table(given_);
    if (given_.rel && !given_.abs && arrays && (!is_recorded() || named_ <= max_named_series))
      table +=
          "norm = \"linf\"   # each array is judged against its largest value, since a field may pass through zero\n";
    else if (given_.rel && !given_.abs)
      table += floor_for_fields();
    if (!quantities_.empty()) table += "[check.quantities]\n" + quantities_;
    return remarks_ + table + bounds_;
  }

private:
  static bool is_sensitive(const Series &series) { return series.largest_shift > 0.1 * series.largest; }

  static bool is_history(const Series &series) {
    return series.count >= 3 && !series.negative && series.last.value > 0 && 4 * series.rises < series.count &&
           series.last.value < convergence * series.largest;
  }

  static bool is_field(const Series &series) {
    return series.count >= 4 && ((series.positive && series.negative) || series.smallest < 1e-4 * series.largest);
  }

  /// A file's datasets have a norm each, but recorded arrays share one unless they are named.
  [[nodiscard]] bool is_recorded() const { return source_.check.source == "recorded"; }

  [[nodiscard]] bool is_round_off(const Series &series) const {
    // A zero with few decimals may be any small result.
    if (series.largest == 0) return series.zero_becomes > 0 && series.zero_becomes <= threshold_;
    return is_sensitive(series) && series.largest < round_off_share * scale_;
  }

  /// The history of a residual that this number ends, as "final residual" does.
  [[nodiscard]] const Series *history_ended_by(const Series &series) const {
    const auto found = std::ranges::find_if(series_, [&](const Series &other) {
      return series.count == 1 && is_history(other) &&
             std::abs(other.last.value - series.last.value) <= 1e-2 * other.last.value;
    });
    return found == series_.end() ? nullptr : &*found;
  }

  void name(const Series &series, const std::string &tolerance, const std::string &reason) {
    quantities_ +=
        fmt::format("{} = {}{}\n", toml_string(series.name), tolerance, reason.empty() ? "" : "   # " + reason);
  }

  void add(const Series &series, bool arrays) {
    if (const Series *history = history_ended_by(series))
      return bound(series, threshold_ * std::min(history->largest, 1.0), "is the last value of a residual");
    if (is_round_off(series)) {
      const double size = std::max(series.largest, series.largest_shift);
      return bound(series, size == 0 ? threshold_ : std::min(threshold_, power_of_ten_above(fp32_growth * size)),
                   "is round-off: it changes altogether when the program rounds another way");
    }
    if (is_sensitive(series) && remarks_.empty())
      remarks_ = fmt::format("# {} changes by over 10% when the program rounds another way, so the program may be "
                             "chaotic.\n# If it is, compare statistics or a shorter run.\n",
                             toml_string(series.name));
    if (!given_.rel || given_.abs) return;
    const std::string tolerance = fmt::format("{{ rel = {}, abs = {:.0e} }}", threshold_, threshold_ * series.largest);
    if (arrays && is_recorded()) name(series, fmt::format("{}", threshold_), "");
    if (arrays) return;
    if (is_history(series))
      name(series, tolerance, fmt::format("it falls from {:.3g}, as a residual does", series.largest));
    else if (is_field(series))
      name(series, tolerance, fmt::format("it comes near zero, and reaches {:.3g}", series.largest));
  }

  void bound(const Series &series, double limit, const std::string &reason) {
    if (series.largest > 0) limit = std::max(limit, power_of_ten_above(10 * series.largest));
    const std::string pattern =
        series.in_array || series.in_column ? "" : pattern_for(source_, run_, series.last, series.count);
    name(series, fmt::format("{{ abs = {:.0e} }}", limit),
         pattern.empty() ? "it " + reason : "a check further down bounds it");
    if (pattern.empty()) return;
    bounds_ += fmt::format("\n# {} is {}, which {}.\n# The bound is a guess; set what the science needs.\n"
                           "[[check]]\n{}pattern = {}\nat_most = {:.0e}\n",
                           toml_string(series.name), series.last.text, reason, source_line(given_),
                           toml_expression(pattern), limit);
  }

  /// Columns without names share one `abs`, so it follows from the smallest of all.
  [[nodiscard]] std::string floor_for_fields() const {
    const auto is_unnamed_field = [&](const Series &series) {
      return is_field(series) && (series.name.empty() || named_ > max_named_series);
    };
    if (std::ranges::none_of(series_, is_unnamed_field)) return {};
    double least = HUGE_VAL;
    for (const Series &series : series_)
      if (series.largest > 0 && !is_round_off(series)) least = std::min(least, series.largest);
    if (!std::isfinite(least)) return {};
    return fmt::format(
        "abs = {:.0e}   # a field comes near zero; this is rel times the size of the smallest quantity\n",
        threshold_ * least);
  }

  const Check &given_;
  const CheckSource &source_;
  const std::vector<Series> &series_;
  const RunFiles &run_;
  double threshold_;
  double scale_ = 0; ///< The largest of the numbers that rounding leaves alone.
  std::size_t named_ = 0;
  std::string remarks_;
  std::string quantities_;
  std::string bounds_;
};

/// Throws Error unless the original passes the checks, whatever its clocks say.
void try_out(const std::string &tables, const FirstRuns &runs) {
  const Config config = parse_config("[build]\nsources = [\"a.c\"]\n" + tables, "mixtune.toml");
  const Reference reference(config.checks, runs.usual, {}, runs.probes);
  for (const Comparison &comparison : reference.compare(runs.probes.empty() ? runs.usual[1] : runs.probes[0].falsified))
    if (!comparison.passed) throw Error(Status::original_failed, "the original itself varies: " + comparison.reason);
}

std::string tables_for(const Check &given, const FirstRuns &runs) {
  CheckSource source(given, runs.usual[0]);
  const ResultSummary summary = summarise(source, runs);
  std::string tables = Guesser(given, source, summary, runs.usual[0]).tables();
  try {
    try_out(tables, runs);
  } catch (const Error &) {
    tables = plain_table(given);
    try_out(tables, runs);
  }
  return tables;
}

/// The longest time that the program prints, if it is in seconds and covers much of the run. If another one can be
/// that of a different phase, either may be the set-up, so both are only offered.
std::string time_table(const FirstRuns &runs) {
  CheckSource source({.source = "stdout", .rel = 0}, runs.usual[0]);
  std::vector<Sighting> timers = summarise(source, runs).timers;
  std::erase_if(timers, [&](const Sighting &timer) {
    return timer.value > runs.seconds || timer.value < 0.1 * runs.busy_seconds;
  });
  if (timers.empty() || recorded_seconds(runs.usual[0])) return {};
  std::ranges::stable_sort(timers, std::greater(), &Sighting::value);
  const Sighting &longest = timers.front();
  const std::string pattern = pattern_for(source, runs.usual[0], longest, 1);
  if (pattern.empty()) return {};
  const bool has_phases = timers.size() > 1 && longest.value + timers[1].value < 1.1 * runs.busy_seconds &&
                          longest.value < 0.85 * runs.busy_seconds;
  const std::string_view off = has_phases || longest.value < 0.5 * runs.busy_seconds ? "# " : "";
  std::string table =
      fmt::format("\n# The program's own timer, to use in place of the whole run. It read {} in a run of {:.3g} s.\n"
                  "{}[time]\n{}pattern = {}\n",
                  longest.text, runs.seconds, off, off, toml_expression(pattern));
  if (const std::string other = has_phases ? pattern_for(source, runs.usual[0], timers[1], 1) : ""; !other.empty())
    table += fmt::format("# Or this one, which read {}. Choose the phase that takes the time in real runs.\n"
                         "# pattern = {}\n",
                         timers[1].text, toml_expression(other));
  return table;
}

/// The files that the original writes. One whose name changes from run to run is a log, as a rule.
std::vector<std::string> written_sources(const Check &given, const FirstRuns &runs) {
  const std::set<std::string> files = unchecked_files({&given, 1}, runs.usual[0]);
  const std::set<std::string> later =
      unchecked_files({&given, 1}, runs.probes.empty() ? runs.usual[1] : runs.probes[0].falsified);
  std::vector<std::string> sources;
  for (const std::string &file : files)
    if (later.contains(file) && sources.size() < max_sources &&
        std::ranges::none_of(sources, [&](const std::string &glob) { return fits_glob(glob, file); }))
      sources.push_back(series_of(file, files));
  return sources;
}

} // namespace

std::string plain_checks(const std::vector<Check> &given) {
  std::string tables(formula);
  for (const Check &check : given) tables += (&check == given.data() ? "" : "\n") + plain_table(check);
  if (given[0].source.empty())
    tables += "# source = \"result.dat\"            # a file that it writes, in place of standard output\n";
  return tables + "# pattern = 'Energy\\s*=\\s*(\\S+)'   # only these numbers\n";
}

std::string guess_checks(const FirstRuns &runs, const std::vector<Check> &given) {
  std::vector<Check> wanted = given;
  if (given[0].source.empty())
    for (const std::string &source : written_sources(given[0], runs)) wanted.emplace_back(given[0]).source = source;

  std::string tables;
  std::string passed_over;
  std::exception_ptr first_error;
  for (const Check &check : wanted) {
    try {
      const std::string more = tables_for(check, runs);
      tables += (tables.empty() ? "" : "\n") + more;
    } catch (const Error &error) {
      if (!given[0].source.empty()) throw;
      if (!first_error) first_error = std::current_exception();
      passed_over += fmt::format("\n# {} is not checked: {}\n",
                                 check.source.empty() ? "stdout" : printable(check.source), printable(error.what()));
    }
  }
  if (tables.empty()) std::rethrow_exception(first_error);
  const bool reads_stdout = given[0].source.empty() && !passed_over.starts_with("\n# stdout");
  return std::string(formula) + tables + passed_over + (reads_stdout ? time_table(runs) : "");
}

} // namespace mixtune
