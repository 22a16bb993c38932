#include "tool/results/select/variation.h"

#include "support/error.h"
#include "tool/results/judge/tally.h"
#include "tool/results/select/labels.h"
#include "tool/results/select/lockstep.h"
#include "tool/results/select/loose_lines.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace mixtune {

namespace {

constexpr double noise_share = 0.1;

/// A racing clock and a marked timer change a time by more than this factor.
constexpr double timing_factor = 10;

/// A program that then changes its unit, as from GF/s to MF/s or from seconds to minutes, hides a part of that factor.
constexpr double timing_factor_with_unit = 1.5;

/// A size may be only a part of what is printed. A smaller change may be rounding.
constexpr double size_factor = 1.5;

/// A timer can print a number with so few digits twice.
constexpr int digits_that_repeat = 3;

/// A number that differs between two runs.
struct Change {
  std::uint64_t index;
  const Token &number;
  long double other;
  bool is_noise;
  const Stream &stream;

  [[nodiscard]] bool is_scaled(double factor) const {
    return !std::isfinite(number.value) || std::abs(other) >= factor * std::abs(number.value) ||
           std::abs(number.value) >= factor * std::abs(other);
  }
};

using OnChange = std::function<void(const Change &)>;

/// `layout` is the run whose positions count.
void compare_runs(const CheckSource &source, const RunFiles &layout, const RunFiles &first_run,
                  const RunFiles &second_run, const OnChange &on_change) {
  std::vector runs{first_run, second_run};
  if (layout.folder != first_run.folder) runs.push_back(layout);
  Labels labels(source.check.quantities);
  const std::optional<Mismatch> mismatch = read_in_step(source, runs, [&](const NumberInRuns &number) {
    const Token &one = number[0];
    const long double other = number[1].value;
    if (one.value == other || (std::isnan(one.value) && std::isnan(other))) return;
    const std::optional<Quantity> tolerance = tolerance_of(source.check, labels.quantity(one));
    const long double noise = tolerance ? noise_share * (tolerance->abs + (tolerance->rel * std::abs(one.value))) : 0;
    const long double change = std::abs(one.value - other);
    on_change({number.index, one, other, std::isfinite(change) && change <= noise, number.stream});
  });
  if (mismatch)
    throw Error(Status::original_failed,
                "the original's result differs from run to run: a second run " + mismatch->cause, mismatch->place,
                "seed its random numbers, or choose the numbers to compare with a check's 'pattern' or 'ignore'; "
                "to compare their statistics over several runs, see ensemble = true in docs/noise.md");
}

/// Trailing zeros do not count: a coarse timer prints 0.010000.
bool is_coarse(const Token &number) {
  if (number.value == 0 || !std::isfinite(number.value)) return true;
  const double value = static_cast<double>(number.value);
  return std::strtod(fmt::format("{:.{}g}", value, digits_that_repeat).c_str(), nullptr) == value;
}

/// A racing clock can end the run early, at a limit on wall time. Then it changes results, and shows nothing. That is
/// taken to be so if it changes a number that no other run has changed, unless a timer could repeat that number.
void add_racing(Variation &variation, const Change &change, const NumberSet &reworded) {
  const Token &number = change.number;
  const bool known = variation.differs.contains(change.index);
  const bool grew = !std::isfinite(number.value) || std::abs(change.other) > std::abs(number.value);
  if (!known && (!is_coarse(number) || (number.integer && !grew)))
    throw Error(Status::original_failed, "a racing clock changes a result");
  if (change.is_scaled(timing_factor) && (known || grew)) variation.timings.insert(change.index);
  if (!known || reworded.empty() || !change.is_scaled(timing_factor_with_unit)) return;
  const std::string place = change.stream.place();
  if (reworded.contains(std::strtoull(&place[place.rfind(':') + 1], nullptr, 10)))
    variation.timings.insert(change.index);
}

/// `reworded` has the lines whose words the racing clock changes.
void add_change(Variation &variation, Falsified what, const Change &change, const NumberSet &reworded) {
  if (what == Falsified::lagging_clock) variation.differs.insert(change.index);
  if (change.is_noise) return;
  switch (what) {
  case Falsified::lagging_clock: variation.clocked.insert(change.index); break;
  case Falsified::racing_clock: add_racing(variation, change, reworded); break;
  case Falsified::timers:
    if (!change.is_scaled(timing_factor)) break;
    variation.timings.insert(change.index);
    variation.timers.insert(change.index);
    break;
  case Falsified::sizes:
    if (change.is_scaled(size_factor)) variation.sizes.insert(change.index);
    break;
  }
}

} // namespace

Variation find_variation(CheckSource &source, std::span<const RunFiles> runs,
                         std::span<const FalsifiedRun> falsified_runs) {
  std::vector<RunFiles> others;
  for (const RunFiles &run : runs.subspan(1))
    if (!source.has_same_bytes(runs[0], run)) others.push_back(run);
  std::vector<FalsifiedRun> useful;
  std::ranges::copy_if(falsified_runs, std::back_inserter(useful), [&](const FalsifiedRun &pair) {
    const std::vector<ResultFile> files = source.files(pair.falsified);
    return files.size() == source.files(runs[0]).size() && files.size() == source.files(pair.usual).size() &&
           std::ranges::all_of(files, is_readable) && !source.has_same_bytes(pair.usual, pair.falsified);
  });

  // Loose lines decide the numbers' positions, so all is done again without a falsified run that turns out to be of no
  // use.
  for (std::string untraced;;) {
    Variation variation{.untraced = untraced};
    auto pair = useful.end();
    try {
      source.rules.loose_lines.clear();
      NumberSet reworded;
      if (NumberSet changed; source.is_whole_text()) {
        for (const RunFiles &run : others) find_loose_lines(source, runs[0], run, Loosening::words, changed);
        for (pair = useful.begin(); pair != useful.end(); ++pair)
          if (pair->what == Falsified::racing_clock)
            reworded = find_loose_lines(source, pair->usual, pair->falsified, Loosening::changed_only, changed);
          else
            find_loose_lines(source, pair->usual, pair->falsified, Loosening::reals, changed);
      }
      for (const RunFiles &run : others)
        compare_runs(source, runs[0], runs[0], run, [&](const Change &change) {
          variation.differs.insert(change.index);
          if (!change.is_noise) variation.varies.insert(change.index);
        });
      for (pair = useful.begin(); pair != useful.end(); ++pair)
        compare_runs(source, runs[0], pair->usual, pair->falsified,
                     [&](const Change &change) { add_change(variation, pair->what, change, reworded); });
      return variation;
    } catch (const Error &error) {
      if (pair == useful.end() || error.status() != Status::original_failed) throw;
      if (pair->what == Falsified::lagging_clock) untraced = "a slower clock changes the layout of " + error.place();
      useful.erase(pair);
    }
  }
}

} // namespace mixtune
