// The default strategy: a genetic algorithm whose fitness is a vector's expected improvement, which costs no run.
//
// The execution filter lets only the fittest candidates run, and the models of time and of error learn from each trial.
// Once a candidate has failed, the error is explored by emulated runs, and only what passes them is built.
#include "ga/contributions.h"
#include "ga/expert_starts.h"
#include "ga/polish/safeguards.h"
#include "ga/population.h"
#include "ga/predict/error_model.h"
#include "ga/predict/parameters.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace mixtune {
namespace {

/// The expected improvement that a run must have.
struct Bar {
  double least = 0;
  int fruitless = 0;

  [[nodiscard]] double height() const { return least * std::pow(parameters::rising_bar, fruitless); }
  void note(bool fruitful) { fruitless = fruitful ? fruitless / 2 : fruitless + 1; }
};

class GeneticSearch {
public:
  GeneticSearch(SearchContext &context, bool breeds)
      : context_(context), history_(context.history), appraiser_(context), sources_(appraiser_.sources()),
        genome_(context, sources_), errors_(sources_, context.groups, context.options.tolerance),
        expert_starts_(expert_starts(context, boldest_vector(context.problem.model, sources_))),
        population_(context, genome_, breeds) {
    for (Vector &start : expert_starts_) start = genome_.with_loop_changes(std::move(start));
  }

  void run() {
    if (genome_.moves().empty()) return;
    learn();
    // Whether it passes or not, a bold candidate sets the scale of both models.
    if (history_.records().empty()) {
      const Vector bold = genome_.boldest(parameters::hopeless_burden, parameters::cold_share);
      history_.run({bold});
      measure_safeguards(context_, bold);
    }
    learn();
    while (history_.is_open() && (emulates() ? explore() : build(evolve(best_.vector, std::nullopt)))) continue;
  }

private:
  [[nodiscard]] bool emulates() const { return any_failed_ && history_.emulation_width() > 0; }

  /// `secured` is set when rating for an emulated run: the improvement that earlier ones have already cleared.
  Individual rate(Vector vector, std::optional<double> secured) {
    history_.apply_pins(vector);
    Individual result{appraiser_.appraise(std::move(vector))};
    const auto [mean, expected] = result.improvement = appraiser_.improvement(result, best_);
    // Where next to nothing is expected, the mean still shows the way.
    result.fitness = (expected < parameters::worth_an_emulation ? mean : expected) - secured.value_or(0);
    const Trial *emulated = history_.find_emulated(result.key);
    if (history_.knows(result.key) || (emulated != nullptr && (secured || emulated->status != TrialStatus::passed))) {
      result.fitness = std::min(0.0, result.fitness); // It can still be a parent.
      return result;
    }
    history_.propose(result.key);
    if (result.fitness > 0)
      result.fitness *= emulated == nullptr ? errors_.pass_chance(result.active)
                                            : 1 / (1 + std::pow(emulated->error, parameters::emulation_sharpness));
    return result;
  }

  /// Starts from `best`, from the experts' vectors, and from the boldest with ever more of its burden taken off.
  std::vector<Individual> evolve(const Vector &best, std::optional<double> secured) {
    std::vector<Vector> starts{best};
    starts.insert(starts.end(), expert_starts_.begin(), expert_starts_.end());
    for (const double limit : parameters::burden_limits) starts.push_back(genome_.boldest(limit));
    if (!secured)
      for (const TrialRecord &record : history_.measured().emulations) starts.push_back(record.vector);
    return population_.evolve(starts, [this, secured](Vector vector) { return rate(std::move(vector), secured); });
  }

  /// The candidates that clear the bar and would not mostly pass or fail together, fittest first.
  [[nodiscard]] std::vector<Vector> choose(const std::vector<Individual> &fittest, const Bar &bar, int most) const {
    std::vector<const Individual *> chosen;
    std::vector<Vector> vectors;
    for (const Individual &each : fittest) {
      if (each.fitness < bar.height() || std::ssize(chosen) == most) break;
      const auto is_alike = [&](const Individual *other) {
        std::vector<int> both;
        std::ranges::set_union(each.active, other->active, std::back_inserter(both));
        return errors_.pass_chance(both) > parameters::alike_chance * std::max(errors_.pass_chance(each.active),
                                                                               errors_.pass_chance(other->active));
      };
      if (std::ranges::any_of(chosen, is_alike)) continue;
      chosen.push_back(&each);
      vectors.push_back(each.vector);
    }
    return vectors;
  }

  /// Runs the fittest candidates. Returns false when none is worth a run.
  bool build(const std::vector<Individual> &fittest) {
    build_bar_.least = history_.passing().empty() ? parameters::worth_a_first_pass : parameters::worth_a_build;
    std::vector<Vector> chosen = choose(fittest, build_bar_, std::max(1, context_.options.batch));
    if (chosen.empty()) return false;
    const std::size_t before = best_.key;
    history_.run(std::move(chosen), fittest.front().improvement.mean > 0 ? Phase::search : Phase::audit);
    learn();
    build_bar_.note(best_.key != before);
    return true;
  }

  /// Emulates what promises more than all that has passed in emulation, or else builds the best of that.
  bool explore() {
    if (!std::exchange(explored_, true)) {
      Vector bold = genome_.boldest(1);
      history_.apply_pins(bold);
      measure_contributions(context_.problem, context_.cost, history_, bold);
      history_.emulate(expert_starts_);
      learn();
      return true;
    }
    std::vector<Individual> emulated;
    Individual secured{best_};
    for (const TrialRecord &record : history_.measured().emulations) {
      const Individual &each = emulated.emplace_back(rate(record.vector, std::nullopt));
      if (each.fitness > 0 && each.improvement.expected > secured.improvement.expected) secured = each;
    }
    const std::vector<Individual> fittest = evolve(secured.vector, secured.improvement.expected);
    const std::vector<Vector> chosen = choose(fittest, emulation_bar_, history_.emulation_width());
    if (chosen.empty() || !history_.can_emulate(chosen.front())) {
      std::ranges::copy_if(fittest, std::back_inserter(emulated),
                           [&](const Individual &each) { return !history_.can_emulate(each.vector); });
      std::ranges::stable_sort(emulated, std::greater{}, &Individual::fitness);
      return build(emulated);
    }
    emulation_bar_.note(std::ranges::any_of(history_.emulate(chosen), [](const std::optional<Trial> &trial) {
      return trial && trial->status == TrialStatus::passed;
    }));
    learn();
    return true;
  }

  void learn() {
    const auto &[records, emulations, contributions] = history_.measured();
    appraiser_.learn();
    for (; learnt_trials_ < std::ssize(records); ++learnt_trials_) {
      const auto &[vector, trial, phase, predicted] = records[learnt_trials_];
      if (history_.is_current(learnt_trials_)) errors_.observe(appraiser_.of_trial(learnt_trials_).active, trial);
      any_failed_ |= (trial.status == TrialStatus::inaccurate || trial.status == TrialStatus::failed) &&
                     history_.can_emulate(vector);
    }
    for (; learnt_emulations_ < emulations.size(); ++learnt_emulations_)
      errors_.observe(appraiser_.appraise(emulations[learnt_emulations_].vector).active,
                      emulations[learnt_emulations_].trial);
    errors_.update();
    genome_.set_burdens(errors_.burdens());

    // By the refit alone, or a candidate that was unlucky in its timing would be tried again with small changes.
    const auto utility = [&](const Appraisal &each) { return each.utility(appraiser_.times().predict(each.effects)); };
    best_ = appraiser_.original();
    for (const int record : history_.passing())
      if (utility(appraiser_.of_trial(record)) > utility(best_)) best_ = appraiser_.of_trial(record);
  }

  SearchContext &context_;
  History &history_;
  Appraiser appraiser_;
  const std::vector<Source> &sources_;
  Genome genome_;
  ErrorModel errors_;
  std::vector<Vector> expert_starts_;
  Population population_;
  Appraisal best_; ///< The best that has passed a real run, or the original.
  Bar build_bar_;
  Bar emulation_bar_{parameters::worth_an_emulation};
  int learnt_trials_ = 0;
  std::size_t learnt_emulations_ = 0;
  bool any_failed_ = false;
  bool explored_ = false;
};

} // namespace

void search_ga(SearchContext &context) { GeneticSearch(context, true).run(); }

void search_ga_unbred(SearchContext &context) { GeneticSearch(context, false).run(); }

} // namespace mixtune
