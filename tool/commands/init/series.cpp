#include "tool/commands/init/series.h"

#include "support/error.h"
#include "tool/results/select/labels.h"
#include "tool/results/select/lockstep.h"
#include "tool/results/select/variation.h"

#include <algorithm>
#include <cmath>

namespace mixtune {
namespace {

constexpr std::size_t max_series = 1000;

/// A row with more numbers than this is one of a matrix, and has no columns.
constexpr int widest_table = 12;

/// Another run's result, read beside the first's for as long as it lines up.
class Companion {
public:
  Companion(const CheckSource &source, const RunFiles *run) {
    try {
      if (run != nullptr) stream_ = source.open(*run);
    } catch (const Error &) {
      stream_.reset();
    }
  }

  /// The value beside `token`, or its own if there is none.
  long double beside(const Token &token) {
    try {
      if (const Token *other = stream_ ? stream_->next() : nullptr; other != nullptr && same_shape(token, *other))
        return other->value;
    } catch (const Error &) {
      stream_.reset();
    }
    stream_.reset();
    return token.value;
  }

private:
  std::unique_ptr<Stream> stream_;
};

/// Printing rounds upwards too, which moves a number by one in its last place however small its round-off is. A number
/// whose digits are all known has no text.
double shift_of(const Token &number, long double rounded) {
  const auto shift = static_cast<double>(std::abs(rounded - number.value));
  const double place = std::pow(10.0, number.last_place);
  return !number.text.empty() && shift > 0.5 * place && shift < 1.5 * place ? 0 : shift;
}

void add(Series &series, const Token &number, long double rounded, const Check &check) {
  const auto value = static_cast<double>(number.value);
  const double size = std::abs(value);
  ++series.count;
  series.largest = std::max(series.largest, size);
  if (size > faded * series.largest) series.unfaded = series.count;
  if (size > 0) series.smallest = std::min(series.smallest, size);
  series.lowest = std::min(series.lowest, value);
  series.highest = std::max(series.highest, value);
  const double shift = shift_of(number, rounded);
  series.largest_shift = std::max(series.largest_shift, shift);
  if (shift > check.abs.value_or(0) + (check.rel.value_or(0) * size))
    series.failing_shift = std::max(series.failing_shift, shift);
  if (size > 0 || shift > 0) series.lost_to_round_off = shift > 0.1 * size;
}

} // namespace

ResultSummary summarise(CheckSource &source, const FirstRuns &runs) {
  const Variation variation = find_variation(source, runs.usual, runs.falsified_runs);
  const std::unique_ptr<Stream> stream = source.open(runs.usual[0]);
  Companion rounded(source, runs.rounded_upwards ? &*runs.rounded_upwards : nullptr);
  Companion full(source, runs.with_all_digits && source.is_text() ? &*runs.with_all_digits : nullptr);
  const auto race = std::ranges::find(runs.falsified_runs, Falsified::racing_clock, &FalsifiedRun::what);
  Companion racing(source, race == runs.falsified_runs.end() || !source.is_text() ? nullptr : &race->falsified);
  ResultSummary summary;
  std::map<std::string, std::size_t> positions;
  std::string line;
  int on_line = 0;
  std::uint64_t numbers = 0;
  while (const Token *token = stream->next()) {
    const long double rounded_value = rounded.beside(*token);
    Token exact = *token;
    exact.value = full.beside(*token);
    if (exact.value != token->value) exact.text = {};
    const long double racing_value = racing.beside(*token);
    if (!token->is_number() || !std::isfinite(token->value)) {
      numbers += token->is_number() ? 1 : 0;
      continue;
    }
    const std::uint64_t index = numbers++;
    const bool printed = source.is_text() && !token->quantity;
    const std::string place = printed ? stream->place() : "";
    on_line = printed && place == line ? std::min(on_line + 1, widest_table) : 0;
    line = place;
    const Sighting sighting{place, std::string(token->text), static_cast<double>(token->value)};
    if (variation.timings.contains(index) && racing_value > token->value && summary.timers.size() < max_series)
      summary.timers.push_back(sighting);
    if (variation.is_left_out(index)) continue;
    if (token->integer) ++summary.integers;
    // With %g, a real number can look like an integer. It shows itself when it rounds another way.
    if (token->integer && rounded_value == std::trunc(rounded_value) && token->value != 0) continue;
    const std::string name(token->column.empty() ? token->label : token->column);
    const std::string key = name.empty() ? std::to_string(on_line) : "'" + name;
    if (!positions.contains(key) && positions.size() == max_series) continue;
    const auto [entry, is_new] = positions.try_emplace(key, summary.series.size());
    if (is_new) summary.series.push_back({.name = name, .in_array = !printed, .in_column = !token->column.empty()});
    Series &series = summary.series[entry->second];
    add(series, exact, rounded_value, source.check);
    series.last = sighting;
  }
  return summary;
}

} // namespace mixtune
