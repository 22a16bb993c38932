#include "tool/measure/trial_runner.h"

#include "support/words.h"
#include "tool/measure/objectives.h"
#include "tool/measure/timing/statistics.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace mixtune {
namespace {

/// Code layout alone moves a time by about this much, so more runs cannot make it more exact.
constexpr double layout_noise = 0.012;

/// Short runs are cheap to repeat, and noisier.
std::size_t most_pairs(double seconds) { return std::clamp(static_cast<int>(1.5 / seconds), seconds < 5 ? 3 : 1, 10); }

} // namespace

TrialRunner::TrialRunner(const SearchConfig &search, InputSet &inputs, const Timer &timer, bool just_ran)
    : search_(search), inputs_(inputs), timer_(timer), pairs_done_(just_ran ? 1 : 0) {
  for (const Run &run : inputs.baseline(0).runs())
    if (const std::optional<double> seconds = timer.rank_time(run)) original_times_.push_back(*seconds);
}

StoredTrial TrialRunner::run(const std::filesystem::path &program, double cost_to_beat) {
  StoredTrial result{.trial = {.status = TrialStatus::passed}};
  std::optional<double> first_time;
  double peak = 0;
  for (const int input : inputs_.steering()) {
    const Judgement judgement = inputs_.baseline(input).judge(program);
    if (input == 0 && !judgement.comparisons.empty()) first_time = timer_.rank_time(judgement.run);
    if (input == 0) peak = static_cast<double>(judgement.run.exit.peak_memory);
    if (!add_judgement(input, judgement, result)) break;
  }
  if (is_predicted(search_)) {
    if (result.trial.status != TrialStatus::passed) require_scratch_space();
    return result;
  }
  const bool for_memory = search_.objective == ObjectiveKind::memory;
  if (first_time && result.trial.status != TrialStatus::failed)
    time(program, *first_time, for_memory ? search_.max_slowdown : cost_to_beat, result);
  if (result.trial.status == TrialStatus::passed && !result.trial.cost) {
    result.trial = {.status = TrialStatus::failed, .error = INFINITY};
    result.failure = "it did not give a time on every run";
  }
  if (for_memory && result.trial.cost) weigh_memory(peak, result);
  if (result.trial.status != TrialStatus::passed) require_scratch_space();
  return result;
}

/// The time only has to keep its bound, and the peak takes its place in the trial.
void TrialRunner::weigh_memory(double peak, StoredTrial &result) {
  constexpr double memory_noise = 0.003;
  Trial &trial = result.trial;
  if (trial.status == TrialStatus::passed && *trial.cost > search_.max_slowdown) {
    result.failure =
        fmt::format("it takes {:.2f} times as long, and max_slowdown is {:.2f}", *trial.cost, search_.max_slowdown);
    trial = {.status = TrialStatus::failed, .error = INFINITY};
    return;
  }
  trial.cost = peak / peak_memory(inputs_.baseline(0));
  trial.cost_noise = memory_noise;
}

// Runs of the original alternate with the candidate's, since a machine's speed drifts.
void TrialRunner::time(const std::filesystem::path &program, double first_time, double cost_to_beat,
                       StoredTrial &result) {
  Trial &trial = result.trial;
  Baseline &timed = inputs_.baseline(0);
  std::vector<double> times{first_time};
  while (true) {
    const std::vector<double> originals = latest_originals(times.size() == 1 ? 3 : times.size());
    const double noise = run_to_run_noise(latest_originals(30));
    const auto runs = static_cast<double>(times.size());
    trial.cost = undisturbed(times) / undisturbed(originals);
    trial.cost_noise = std::hypot(noise * std::sqrt(2 / runs), layout_noise);
    if (trial.status != TrialStatus::passed) return;

    // One slow run may be the machine's doing, and would cost the search its best candidate.
    const double behind = std::log(*trial.cost / cost_to_beat);
    const bool lost = times.size() > 1 && behind > 2 * trial.cost_noise;
    const bool exact = times.size() > 2 && trial.cost_noise < 2 * layout_noise;
    if (lost || exact || pairs_done_ + times.size() > most_pairs(timed.seconds())) return;

    if (const std::optional<double> original = time_once(timed.original())) original_times_.push_back(*original);
    const std::optional<double> again = time_once(program);
    if (!again) return trial.cost.reset();
    times.push_back(*again);
  }
}

std::optional<double> TrialRunner::time_once(const std::filesystem::path &program) {
  const Run run = inputs_.baseline(0).run(program);
  return inputs_.baseline(0).ended_alike(run.exit) ? timer_.rank_time(run) : std::nullopt;
}

std::vector<double> TrialRunner::latest_originals(std::size_t count) const {
  return {original_times_.end() - std::min(count, original_times_.size()), original_times_.end()};
}

std::optional<StoredTrial> trial_without_a_run(const Built &built, const Built &original) {
  if (!built.succeeded()) {
    require_scratch_space(built.log);
    if (built.fails_tests)
      return StoredTrial{.trial = {.status = TrialStatus::failed, .error = INFINITY},
                         .failure =
                             "it compiles, but a later step of the build command fails:" + excerpt(built.log, 1)};
    return StoredTrial{.trial = {.status = TrialStatus::unbuildable, .error = INFINITY}, .failure = built.log};
  }
  if (built.fingerprint.empty() || built.fingerprint != original.fingerprint) return std::nullopt;
  return StoredTrial{.trial = {.status = TrialStatus::passed, .cost = 1, .cost_noise = 0.001}};
}

bool add_judgement(int input, const Judgement &judgement, StoredTrial &result) {
  result.comparisons.insert(result.comparisons.end(), judgement.comparisons.begin(), judgement.comparisons.end());
  result.trial.error = excess(result.comparisons);
  if (judgement.passed()) return true;
  record_failure(judgement, result.trial);
  result.failure = input == 0 ? judgement.failure : fmt::format("on input {}, {}", input, judgement.failure);
  return false;
}

void add_errors(std::span<const Comparison> comparisons, Trial &trial) {
  if (trial.status == TrialStatus::failed) return trial.errors.clear();
  for (const Comparison &comparison : comparisons) {
    trial.errors.resize(std::max<std::size_t>(trial.errors.size(), comparison.check + 1));
    trial.errors[comparison.check] = std::max(trial.errors[comparison.check], excess(comparison));
  }
}

void record_failure(const Judgement &judgement, Trial &trial) {
  const bool ran = !judgement.comparisons.empty();
  trial.status = ran ? TrialStatus::inaccurate : TrialStatus::failed;
  trial.error = ran ? std::max(trial.error, excess(judgement.comparisons)) : INFINITY;
  add_errors(judgement.comparisons, trial);
}

} // namespace mixtune
