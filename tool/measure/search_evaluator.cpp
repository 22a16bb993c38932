#include "tool/measure/search_evaluator.h"

#include "support/error.h"
#include "support/files.h"
#include "support/words.h"
#include "tool/build/bisection.h"
#include "tool/build/validation.h"
#include "tool/measure/confirm/bit_proof.h"
#include "tool/measure/confirm/same_results.h"
#include "tool/measure/confirm/switch_check.h"
#include "tool/measure/trial_runner.h"
#include "tool/run/input_identity.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <iomanip>
#include <sstream>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// A prediction repeats exactly, but the search divides by the noise.
constexpr double prediction_noise = 1e-4;

// Emulation's shares of the budget: for the search, and for the error budget of its winner.
constexpr double for_emulating = 0.5;
constexpr double for_error_budget = 0.2;

/// The checks, with the scripts that their commands name.
std::string checks_identity(const Config &config) {
  std::string facts = config.checks_text;
  for (const Check &check : config.checks) {
    facts += fmt::format("{} {} {}\n", check.rel.value_or(-1), check.abs.value_or(-1), check.source) +
             quote_words(check.ignore_files);
    std::istringstream words(check.command);
    std::error_code no_path;
    for (std::string word; words >> std::quoted(word);)
      if (fs::is_regular_file(config.folder / word, no_path)) facts += hash_text(read_file(config.folder / word));
  }
  return facts;
}

std::string first_error(const std::string &log) {
  const std::string line = excerpt(log, 1);
  return line.substr(std::min(line.find_first_not_of("\n "), line.size()));
}

std::string describe_pin(const Model &model, UnitId unit, const Pin &pin) {
  return fmt::format("'{}' must keep its format: {} ({})", model.variables[model.units[unit].variables.front()].name,
                     pin.reason, describe(model, pin.place));
}

std::string outcome_of(const StoredTrial &result, bool predicted, const SearchConfig &search) {
  const Trial &trial = result.trial;
  if (trial.status != TrialStatus::passed) return "fails: " + result.failure;
  return fmt::format("passes with {:.2g} of the allowed error, {} {:.2f}x{}{}", trial.error,
                     predicted ? "predicted" : "about", 1 / trial.cost.value_or(1),
                     search.objective == ObjectiveKind::memory ? " less memory" : "",
                     search.widen ? " against the widened copy" : "");
}

} // namespace

SearchEvaluator::SearchEvaluator(Project &project, InputSet &inputs, const Timer &timer, TrialStore &store,
                                 Executor &executor, Emulator &emulator, Progress &progress, double budget)
    : project_(project), inputs_(inputs), store_(store), executor_(executor), emulator_(emulator), progress_(progress),
      budget_(budget) {
  const Config &config = project.config();
  setting_ =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}", MIXTUNE_VERSION, project.builder().identity(), executor.identity(),
                  runtime_settings(), checks_identity(config), config.time_pattern, timer.name());
  if (config.search.objective != ObjectiveKind::time) setting_ += to_string(config.search.objective);
  if (config.search.objective == ObjectiveKind::memory) setting_ += std::to_string(config.search.max_slowdown);
  if (widens(project)) setting_ += "widen " + project.reference().fingerprint;
  for (const auto &[path, text] : project.wide_edits()) setting_ += path + text;
  context_ = setting_ = hash_text(setting_ + inputs.baseline(0).identity());
  search_ = fmt::format("{} {} {}", setting_, config.search.strategy, config.search.seed);
  for (const std::string &program : store.programs_of_search(search_)) programs_.insert(program);
  if (!programs_.empty())
    progress.say(fmt::format("resuming a search that had run {} candidate{}", programs_.size(),
                             programs_.size() == 1 ? "" : "s"));
}

void SearchEvaluator::start() {
  context_ = setting_;
  for (const int input : inputs_.steering()) context_ = hash_text(context_ + inputs_.baseline(input).identity());
  Trial original{.status = TrialStatus::passed};
  for (const int input : inputs_.steering()) add_errors(inputs_.baseline(input).own_comparisons(), original);
  original_errors_ = original.errors;
  best_speedup_ = 1;
  progress_.time_left(budget_ - spent_);
  clock_.emplace();
}

void SearchEvaluator::stop() {
  spent_ = seconds();
  clock_.reset();
}

void SearchEvaluator::drop_stretched() {
  emulator_.forget(inputs_.size() - 1);
  inputs_.drop_stretched();
  start();
  stop();
}

void SearchEvaluator::finish() { store_.finish_search(search_); }

std::vector<Trial> SearchEvaluator::evaluate(const Batch &batch) {
  std::vector<Trial> trials;
  while (trials.size() < batch.candidates.size() && (has_budget() || batch.phase == Phase::restore)) {
    const std::span<const Vector> rest = batch.candidates.subspan(trials.size());
    evaluate_together(rest.first(std::min(executor_.width(), rest.size())), batch.cost_to_beat, trials);
  }
  return trials;
}

void SearchEvaluator::evaluate_together(std::span<const Vector> vectors, double cost_to_beat,
                                        std::vector<Trial> &trials) {
  Attempts attempts{.context = context_, .cost_to_beat = cost_to_beat};
  std::vector<std::string> keys;
  std::set<std::string> attempted;
  for (const Vector &vector : vectors) {
    Attempt attempt{.edits = project_.edits(vector)};
    for (const auto &[path, text] : attempt.edits) attempt.text_hash = hash_text(attempt.text_hash + path + text);
    keys.push_back(key_of(attempt));
    if (!store_.find(keys.back()) && attempted.insert(keys.back()).second)
      attempts.candidates.push_back(std::move(attempt));
  }

  std::map<std::string, std::string> build_logs;
  const Stopwatch clock;
  executor_.run(attempts, [&](std::size_t i, const StoredTrial &result) {
    const std::string key = key_of(attempts.candidates[i]);
    if (result.trial.status == TrialStatus::unbuildable)
      build_logs[key] = result.failure;
    else
      store_.save(key, result);
  });
  external_seconds_ += clock.seconds();

  // Bisecting builds over the programs in the lanes, so it waits until they have run.
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    const std::optional<StoredTrial> found = store_.find(keys[i]);
    StoredTrial result = found ? *found : blame_unit(vectors[i], build_logs.at(keys[i]));
    if (predict_ && std::isfinite(result.trial.error)) {
      result.trial.cost = predict_(vectors[i]);
      result.trial.cost_noise = prediction_noise;
    }
    find_errors(result);
    take_note(vectors[i], result, !attempted.contains(keys[i]));
    trials.push_back(result.trial);
  }
}

std::vector<Trial> SearchEvaluator::emulate(std::span<const Vector> candidates, Phase phase) {
  const bool at_end = phase == Phase::restore;
  const double started = emulator_.seconds();
  if (at_end && !last_emulation_) last_emulation_ = started + (for_error_budget * budget_);
  const double until = last_emulation_.value_or(for_emulating * budget_);
  const int most = project_.config().search.max_emulated;
  if (!at_end) candidates = candidates.first(std::min<std::size_t>(candidates.size(), std::max(0, most - emulated_)));
  std::vector<Trial> trials;
  while (trials.size() < candidates.size() && emulation_width() > 0 && emulator_.seconds() < until &&
         (at_end || has_budget())) {
    const std::span<const Vector> rest = candidates.subspan(trials.size());
    for (StoredTrial &result :
         emulator_.run(context_, rest.first(std::min<std::size_t>(emulator_.width(), rest.size())))) {
      find_errors(result);
      trials.push_back(result.trial);
      const bool sized = std::isfinite(result.trial.error);
      progress_.log(fmt::format("emulated run {} {}", emulated_++,
                                sized ? fmt::format("has {:.2g} of the allowed error", result.trial.error)
                                      : "fails: " + result.failure));
    }
    if (emulator_.width() == 0) progress_.say("errors cannot be emulated, because " + emulator_.obstacle());
  }
  cut_short_ = at_end && trials.size() < candidates.size();
  if (clock_) external_seconds_ += emulator_.seconds() - started;
  return trials;
}

std::string SearchEvaluator::emulation_obstacle() const {
  return emulator_.obstacle().empty() && cut_short_ ? "the time for emulated runs ran out" : emulator_.obstacle();
}

// A drift or a residual is not zero in the original either. Narrowing answers for what it adds, out of what is left.
void SearchEvaluator::find_errors(StoredTrial &result) const {
  constexpr double negligible = 1e-4;
  std::vector<double> &errors = result.trial.errors;
  errors.clear();
  add_errors(result.comparisons, result.trial);
  for (std::size_t c = 0; c < std::min(errors.size(), original_errors_.size()); ++c)
    if (const double own = original_errors_[c]; own > 0 && own < 1)
      errors[c] = std::max(negligible, (errors[c] - own) / (1 - own));
}

std::string SearchEvaluator::key_of(const Attempt &attempt) const { return hash_text(context_ + attempt.text_hash); }

Confirmation SearchEvaluator::confirm(const Vector &vector, int earlier_tries) {
  Confirmation confirmation = prepare_finalist(project_, vector);
  confirmation.earlier_tries = earlier_tries;
  if (const SearchConfig &search = project_.config().search;
      predict_ && !search.widen && predict_(vector) * search.min_gain >= 1)
    confirmation.refusal = fmt::format("the best candidate is predicted at {:.3f}x, and must pass {:.2f}x",
                                       1 / predict_(vector), search.min_gain);
  if (confirmation.refusal.empty()) {
    confirmation.refusal = find_invalid_change(vector);
    confirmation.unsafe = !confirmation.refusal.empty();
  }
  if (confirmation.refusal.empty()) executor_.examine(context_, confirmation);
  if (confirmation.refusal.empty()) confirmation.refusal = find_switch_failure(project_, inputs_, vector);
  return confirmation;
}

std::string SearchEvaluator::find_invalid_change(const Vector &vector) {
  const Model &model = project_.model();
  const auto is_changed = [&](const auto &entry) { return vector[entry.first] != model.units[entry.first].original; };
  // Finalists are much alike, so the next one tends to have a unit that is blamed already.
  if (std::ranges::none_of(pins_, is_changed)) pins_.merge(find_invalid_units(project_, vector));
  if (project_.is_float_build() && std::ranges::none_of(pins_, is_changed))
    if (const auto fault = find_change_to_default(project_, inputs_, vector)) pins_.insert(*fault);
  const auto blamed = std::ranges::find_if(pins_, is_changed);
  if (blamed == pins_.end()) return {};
  return describe_pin(model, blamed->first, blamed->second);
}

std::string SearchEvaluator::find_other_bits(const Vector &vector, const Weights &weights) {
  const BitProof proof = prove_bits(project_, inputs_.baseline(0), emulator_, weights, vector);
  if (proof.unit != none) {
    pins_.emplace(proof.unit, proof.pin);
    return describe_pin(project_.model(), proof.unit, proof.pin);
  }
  progress_.log(proof.obstacle.empty()
                    ? fmt::format("the patch gives the emulator's bits for {} of its {} changed units", proof.proved,
                                  proof.changed)
                    : "the patch is not compared with the emulator, because " + proof.obstacle);
  return {};
}

StoredTrial SearchEvaluator::blame_unit(const Vector &vector, std::string log) {
  const Model &model = project_.model();
  const Stopwatch clock;
  require_scratch_space(log);
  const UnitId unit = first_unit_at_fault(model, vector, [&](const Vector &part) {
    const Built built = project_.builder().build(0, project_.edits(part));
    if (!built.succeeded()) require_scratch_space(log = built.log);
    return !built.succeeded();
  });
  external_seconds_ += clock.seconds();
  if (unit == none)
    throw Error(Status::original_failed, "the original program builds once, but not a second time:" + excerpt(log));

  pins_.emplace(unit, Pin{.reason = "a candidate that changed it did not build: " + first_error(log),
                          .place = place_of(model, unit)});
  return {.trial = {.status = TrialStatus::unbuildable, .error = INFINITY, .pinned = {unit}},
          .failure = "it does not build: " + first_error(log)};
}

void SearchEvaluator::take_note(const Vector &vector, const StoredTrial &result, bool from_store) {
  const bool is_new = !result.fingerprint.empty() && programs_.insert(result.fingerprint).second;
  if (is_new) store_.add_to_search(search_, result.fingerprint);
  notes_[vector] = {.failure = result.failure, .at_seconds = seconds()};
  comparisons_.insert(comparisons_.end(), result.comparisons.begin(), result.comparisons.end());
  if (result.trial.status == TrialStatus::passed)
    best_speedup_ = std::max(best_speedup_, 1 / result.trial.cost.value_or(1));
  const bool timed = !predict_ && project_.config().search.objective == ObjectiveKind::time;
  progress_.standing(executed(), timed ? std::optional(best_speedup_) : std::nullopt);
  const bool repeats = !is_new && result.trial.status != TrialStatus::unbuildable;
  const char *origin = from_store ? " (stored)" : (repeats ? " (no new program)" : "");
  progress_.log(fmt::format("trial {}{} {}", trials_++, origin,
                            outcome_of(result, predict_ != nullptr, project_.config().search)));
}

int SearchEvaluator::patch_size(const Vector &vector) { return added_lines(project_.patch(project_.edits(vector))); }

int added_lines(std::string_view patch) {
  int lines = 0;
  for (std::size_t at = 0; (at = patch.find("\n+", at + 1)) != std::string_view::npos;)
    lines += patch.substr(at).starts_with("\n+++ ") ? 0 : 1;
  return lines;
}

} // namespace mixtune
