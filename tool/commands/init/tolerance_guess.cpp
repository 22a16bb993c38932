#include "tool/commands/init/tolerance_guess.h"

#include "support/text.h"
#include "tool/commands/init/build_guess.h"
#include "tool/commands/init/line_pattern.h"
#include "tool/results/select/labels.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <re2/re2.h>

namespace mixtune {
namespace {

constexpr std::size_t max_named_series = 24;

/// Round-off in fp64 is below this share of a problem's numbers, and grows by the second factor in fp32.
constexpr double round_off_share = 1e-8;
constexpr double fp32_growth = 1 << 29;

double in_fp32(double round_off) { return std::pow(10.0, std::ceil(std::log10(fp32_growth * round_off))); }

std::string source_line(const Check &check) {
  return check.source.empty() ? "" : fmt::format("source = {}\n", toml_string(check.source));
}

bool is_sensitive(double size, double shift) { return shift > 0.1 * size; }
bool is_sensitive(const Series &series) { return is_sensitive(series.largest, series.largest_shift); }

bool falls(const Series &series) { return series.count >= 3 && std::abs(series.last.value) < faded * series.largest; }

bool comes_near_zero(const Series &series) {
  return series.count >= 4 && ((series.lowest < 0 && series.highest > 0) || series.smallest < 1e-4 * series.largest);
}

/// Whether a quantity of this name would take in those numbers too.
bool takes_in(const std::string &name, const Series &other) {
  const Quantity quantity{.name = name};
  return !other.in_array && Labels({&quantity, 1}).quantity({.label = other.name}) == 0;
}

/// An `abs` beside the user's `rel`.
struct Floor {
  double abs = 0;
  std::string reason;
};

class Guesser {
public:
  Guesser(const Check &given, const CheckSource &source, const ResultSummary &summary, const RunFiles &run)
      : given_(given), source_(source), series_(summary.series), run_(run), has_integers_(summary.integers > 0),
        threshold_(given.rel ? *given.rel : *given.abs) {
    for (const Series &series : series_)
      if (!is_sensitive(series)) scale_ = std::max(scale_, series.largest);
    if (scale_ == 0) scale_ = 1;
  }

  std::string tables() && {
    std::vector<const Series *> unnamed;
    for (const Series &series : series_)
      if (!can_name(series) || !add(series)) unnamed.push_back(&series);
    keep_namesakes_tight();
    std::string table = plain_table(given_) + shared_floor(unnamed);
    if (has_integers_) table += "integers = \"exact\"   # a count or a checksum has no round-off\n";
    if (quantities_.empty() && !offers_.empty()) table += "# ";
    if (!quantities_.empty() || !offers_.empty()) table += "[check.quantities]\n" + quantities_ + offers_;
    return chaos_remark() + table + bounds_;
  }

private:
  /// It has no digit that another rounding keeps.
  [[nodiscard]] bool is_round_off(const Series &series) const {
    return is_sensitive(series) &&
           (series.largest > 0 ? series.largest : series.largest_shift) < round_off_share * scale_;
  }

  [[nodiscard]] bool can_name(const Series &series) const {
    const auto is_confused = [&](const Series &other) {
      return &other != &series && takes_in(series.name, other) && takes_in(other.name, series);
    };
    return !series.name.empty() && named_.size() < max_named_series && std::ranges::none_of(series_, is_confused);
  }

  [[nodiscard]] std::string chaos_remark() const {
    const auto found = std::ranges::find_if(
        series_, [&](const Series &series) { return is_sensitive(series) && !is_round_off(series); });
    if (found == series_.end()) return {};
    return fmt::format("# {} changes by over 10% when the program rounds another way, so the program may be "
                       "chaotic.\n# If it is, compare statistics or a shorter run.\n",
                       found->name.empty() ? "A number" : toml_string(found->name));
  }

  /// A physical decay can fall into round-off too, and its late values still matter. So the program must also call it a
  /// residual, or single out its last value, which can tell nothing but that it has converged.
  [[nodiscard]] bool is_residual(const Series &series) const {
    static const RE2 residual("(?i)resid", RE2::Latin1);
    const auto repeats_its_end = [&](const Series &other) {
      return other.count == 1 && other.last.value > 0 &&
             std::abs(other.last.value - series.last.value) <= 1e-2 * other.last.value;
    };
    return falls(series) && series.lowest >= 0 && series.lost_to_round_off &&
           (RE2::PartialMatch(series.name, residual) || std::ranges::any_of(series_, repeats_its_end));
  }

  /// It goes far to both sides of zero up to its end, so its values near zero are differences of large ones.
  static bool swings(const Series &series) {
    return std::min(series.highest, -series.lowest) > 1e-2 * series.largest && 4 * series.unfaded > 3 * series.count;
  }

  /// Empty unless the original's round-off breaks the user's tolerance.
  [[nodiscard]] std::optional<Floor> measured_floor(const Series &series) const {
    const double shift = series.failing_shift;
    if (shift == 0 || shift >= round_off_share * series.largest) return std::nullopt;
    const double narrowed = std::max(2 * shift, std::min(threshold_ * series.largest, in_fp32(series.largest_shift)));
    if (is_residual(series)) return Floor{narrowed, "a residual, which falls into round-off"};
    if (swings(series)) return Floor{narrowed, "a field that passes through zero, where it is round-off"};
    return Floor{2 * shift, fmt::format("the original's own round-off moves its small values by {:.1e}", shift)};
  }

  [[nodiscard]] std::optional<Floor> offered_floor(const Series &series) const {
    if (given_.abs || (!falls(series) && !comes_near_zero(series))) return std::nullopt;
    return Floor{threshold_ * series.largest,
                 fmt::format("if its values near zero matter only beside its largest, {:.3g}", series.largest)};
  }

  [[nodiscard]] std::string line(const Series &series, const Floor &floor) const {
    return fmt::format("{} = {{ {}abs = {:.0e} }}   # {}\n", toml_string(series.name),
                       given_.rel ? fmt::format("rel = {}, ", *given_.rel) : "", floor.abs, floor.reason);
  }

  /// Returns whether it got a tolerance of its own.
  bool add(const Series &series) {
    const std::optional<Floor> floor = measured_floor(series);
    if (series.test != nullptr)
      add_bound(series, fmt::format("{:.6g}", series.test->bound),
                "is what the program tests, at " + printable(series.test->place), "The bound is the program's own.");
    else if (is_round_off(series))
      bound(series);
    else if (floor)
      quantities_ += line(series, *floor);
    else if (const std::optional<Floor> offer = offered_floor(series); offer && offered_++ < max_named_series)
      offers_ += "# " + line(series, *offer);
    if (series.test == nullptr && !is_round_off(series) && !floor) return false;
    named_.push_back(&series);
    return true;
  }

  void bound(const Series &series) {
    double size = std::max(series.largest, series.largest_shift);
    for (const Series &history : series_)
      if (is_residual(history) && std::abs(history.last.value - series.last.value) <= 1e-2 * series.last.value)
        size = std::max(size, history.largest_shift);
    const double most = given_.abs ? *given_.abs : threshold_ * std::min(scale_, 1.0);
    const double limit = std::max(std::min(most, in_fp32(size)), 10 * series.largest);
    add_bound(series, fmt::format("{:.0e}", limit),
              "is round-off: it changes altogether when the program rounds another way",
              "The bound is a guess; set what the science needs.");
  }

  void add_bound(const Series &series, const std::string &limit, const std::string &reason, std::string_view remark) {
    const std::string pattern =
        series.in_array || series.in_column ? "" : pattern_for(source_, run_, series.last, series.count);
    quantities_ += fmt::format("{} = {{ abs = {} }}   # {}\n", toml_string(series.name), limit,
                               pattern.empty() ? fmt::format("it {}", reason) : "a check further down bounds it");
    if (pattern.empty()) return;
    bounds_ += fmt::format("\n# {} is {}, which {}.\n# {}\n[[check]]\n{}pattern = {}\nat_most = {}\n",
                           toml_string(series.name), series.last.text, reason, remark, source_line(given_),
                           toml_expression(pattern), limit);
  }

  /// The name "mass" also fits the label "total mass", unless that has a line of its own.
  void keep_namesakes_tight() {
    for (const Series &series : series_) {
      const auto loosens = [&](const Series *named) { return takes_in(named->name, series); };
      if (std::ranges::count(named_, &series) > 0 || std::ranges::none_of(named_, loosens)) continue;
      quantities_ += fmt::format("{} = {{ rel = {}, abs = {} }}   # a shorter name would loosen it\n",
                                 toml_string(series.name), given_.rel.value_or(0), given_.abs.value_or(0));
    }
  }

  /// The numbers without a tolerance of their own share one `abs`, so it must loosen none that does not need it.
  [[nodiscard]] std::string shared_floor(const std::vector<const Series *> &unnamed) const {
    if (given_.abs) return {};
    std::optional<Floor> needed;
    std::optional<Floor> offered;
    double harmless = HUGE_VAL;
    for (const Series *series : unnamed) {
      const std::optional<Floor> floor = measured_floor(*series);
      if (floor && (!needed || floor->abs < needed->abs)) needed = floor;
      if (!floor) harmless = std::min(harmless, threshold_ * series->smallest);
      if (const std::optional<Floor> offer = series->name.empty() || floor ? offered_floor(*series) : std::nullopt;
          offer && (!offered || offer->abs < offered->abs))
        offered = offer;
    }
    if (needed && needed->abs <= harmless) return fmt::format("abs = {:.0e}   # {}\n", needed->abs, needed->reason);
    return offered ? fmt::format("# abs = {:.0e}   # for a column, {}\n", offered->abs, offered->reason) : "";
  }

  const Check &given_;
  const CheckSource &source_;
  const std::vector<Series> &series_;
  const RunFiles &run_;
  bool has_integers_;
  double threshold_;
  double scale_ = 0; ///< The largest of the numbers that rounding leaves alone.
  std::vector<const Series *> named_;
  std::size_t offered_ = 0;
  std::string quantities_;
  std::string offers_;
  std::string bounds_;
};

} // namespace

std::string plain_table(const Check &check) {
  std::string table = "[[check]]\n" + source_line(check);
  if (check.rel) table += fmt::format("rel = {}\n", *check.rel);
  if (check.abs) table += fmt::format("abs = {}\n", *check.abs);
  if (!check.ignore_files.empty()) table += fmt::format("ignore_files = {}\n", toml_list(check.ignore_files));
  return table;
}

std::string guess_tolerances(const Check &given, const CheckSource &source, const ResultSummary &summary,
                             const RunFiles &run) {
  return Guesser(given, source, summary, run).tables();
}

} // namespace mixtune
