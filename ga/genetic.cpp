// The default strategy: a genetic algorithm whose fitness costs no run.
//
// The execution filter lets only the fittest candidates run, and the models of time and of error learn from each trial.
// Once a candidate has failed, the error is explored by emulated runs, and only what passes them is built.
#include "ga/contributions.h"
#include "ga/expert_starts.h"
#include "ga/packing.h"
#include "ga/population.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mixtune {
namespace {

/// A candidate runs if it is expected to gain this much. The bar rises with each trial that brings nothing.
constexpr double worthwhile_gain = 0.004;
constexpr double rising_bar = 1.15;

// The first candidate leaves out a unit that passes one time in five or less, if it also takes next to no time.
constexpr double hopeless_risk = 1.5;
constexpr double cold_share = 0.002;

constexpr std::array risk_limits{2.0, 0.7, 0.3, 0.1, 0.03, 0.01, 0.003};

constexpr double hot_loop_share = 0.2;
constexpr double harmless_risk = 0.3;

constexpr int most_audits = 2;
constexpr std::size_t most_starts_emulated = 6;

/// Another compiler rounds in other places, so an emulated error of up to this may pass in a real build.
constexpr double near_miss = 2;

class GeneticSearch {
public:
  GeneticSearch(SearchContext &context, bool breeds)
      : context_(context), model_(context.problem.model), history_(context.history),
        sources_(find_sources(model_, context.problem.weights, context.problem.formats)), genome_(context, sources_),
        errors_(sources_, context.groups, context.options.tolerance), boldest_(boldest_vector(model_, sources_)),
        narrowest_(context.cost.savings(resolve(model_, pack_all(context.problem, context.cost, boldest_)))),
        expert_starts_(expert_starts(context, boldest_)), population_(context, sources_, genome_, errors_, breeds) {}

  void run() {
    if (genome_.moves().empty()) return;
    // Whether it passes or not, a bold candidate sets the scale of both models.
    if (history_.records().empty()) history_.run({opening()});
    learn();
    for (int audits = 0;;) {
      while (history_.is_open() && step()) continue;
      if (audits == 0) fill_mixed_loops();
      if (!history_.is_open() || audits++ == most_audits || !audit()) return;
    }
  }

private:
  [[nodiscard]] Vector opening() const {
    Vector vector = boldest_;
    for (std::size_t s = 0; s < sources_.size(); ++s)
      if (const Source &source = sources_[s]; source.unit != none && !is_packed(source.format) &&
                                              errors_.risks()[s] > hopeless_risk &&
                                              context_.cost.unit_shares()[source.units.front()] < cold_share)
        set_format(model_, vector, source.units, Format::fp64);
    return vector;
  }

  [[nodiscard]] bool emulates() const { return any_failed_ && history_.emulation_width() > 0; }

  /// Runs the fittest candidates. Returns false when none is worth a run.
  bool step() {
    if (emulates()) explore();
    const std::vector<const Individual *> chosen =
        choose(evolve(times_, emulates() ? Purpose::cleared_build : Purpose::build), fruitless_,
               std::max(1, context_.options.batch));
    if (chosen.empty()) return false;
    const double before = best_.time;
    // If the emulator's best proves wrong, exploring has a new start.
    if (history_.run(vectors_of(chosen)).front().status != TrialStatus::passed) fruitless_emulations_ = 0;
    learn();
    fruitless_ = best_.time < before * (1 - worthwhile_gain) ? fruitless_ / 2 : fruitless_ + 1;
    return true;
  }

  /// Emulates the fittest candidates, for as long as one promises to beat all that have passed in either way.
  void explore() {
    if (!std::exchange(explored_, true)) {
      Vector bold = boldest_;
      history_.apply_pins(bold);
      measure_contributions(context_.problem, context_.cost, history_, bold);
      history_.emulate(
          {expert_starts_.begin(),
           expert_starts_.begin() + std::min<std::ptrdiff_t>(most_starts_emulated, std::ssize(expert_starts_))});
      learn();
    }
    while (history_.emulation_width() > 0) {
      const std::vector<const Individual *> chosen =
          choose(evolve(times_, Purpose::emulation), fruitless_ + fruitless_emulations_, history_.emulation_width());
      if (chosen.empty()) return;
      const double before = best_emulated_.time;
      history_.emulate(vectors_of(chosen));
      learn();
      fruitless_emulations_ =
          best_emulated_.time < before * (1 - worthwhile_gain) ? fruitless_emulations_ / 2 : fruitless_emulations_ + 1;
    }
  }

  /// The cost model underprices a loop of mixed formats. So where the best narrows part of a hot loop, the rest of that
  /// loop's harmless units get a run too.
  void fill_mixed_loops() {
    if (!emulates() || !history_.is_open()) return;
    std::vector<double> risks(model_.units.size());
    for (std::size_t s = 0; s < sources_.size(); ++s)
      if (sources_[s].unit != none && !is_packed(sources_[s].format))
        risks[sources_[s].units.front()] += errors_.risks()[s];
    Vector filled = best_.vector;
    for (const Region &region : context_.cost.regions()) {
      if (region.time_share < hot_loop_share ||
          std::ranges::none_of(region.units, [&](UnitId unit) { return best_.vector[unit] == Format::fp32; }))
        continue;
      for (const UnitId unit : region.units)
        if (risks[unit] < harmless_risk && boldest_[unit] == Format::fp32)
          set_format(model_, filled, {unit}, Format::fp32);
    }
    history_.apply_pins(filled);
    if (filled == best_.vector) return;
    if (const std::optional<Trial> trial = history_.emulate({filled}).front();
        trial && trial->status == TrialStatus::passed)
      history_.run({filled});
    learn();
  }

  /// The candidates that clear the bar and are not alike, fittest first.
  [[nodiscard]] std::vector<const Individual *> choose(const std::vector<Individual> &fittest, int fruitless,
                                                       int most) const {
    const double bar = worthwhile_gain * std::pow(rising_bar, fruitless);
    std::vector<const Individual *> chosen;
    for (const Individual &each : fittest) {
      if (each.fitness < bar || std::ssize(chosen) == most) break;
      if (could_matter(each) && std::ranges::none_of(chosen, [&](const auto *other) { return alike(each, *other); }))
        chosen.push_back(&each);
    }
    return chosen;
  }

  static std::vector<Vector> vectors_of(const std::vector<const Individual *> &individuals) {
    std::vector<Vector> vectors;
    vectors.reserve(individuals.size());
    for (const Individual *each : individuals) vectors.push_back(each->vector);
    return vectors;
  }

  /// Runs the candidate that the filter is most likely wrong about. Returns whether it was.
  bool audit() {
    const std::optional<Vector> doubtful = most_doubtful();
    if (!doubtful) return false;
    const double before = best_.time;
    history_.run({*doubtful}, Phase::audit);
    learn();
    fruitless_ /= 2;
    return best_.time * context_.options.min_gain < before;
  }

  /// The fastest that only just failed in emulation, or else the fittest if the timed trials are set aside.
  std::optional<Vector> most_doubtful() {
    const double min_gain = context_.options.min_gain;
    const std::vector<TrialRecord> &emulations = history_.measured().emulations;
    std::optional<Vector> doubtful;
    double time = best_.time / min_gain;
    for (std::size_t e = 0; e < emulated_keys_.size(); ++e) {
      const Trial &trial = emulations[e].trial;
      if (trial.status == TrialStatus::passed || trial.error > near_miss ||
          times_.predict(emulated_savings_[e]) >= time || history_.knows(emulated_keys_[e]))
        continue;
      doubtful = emulations[e].vector;
      time = times_.predict(emulated_savings_[e]);
    }
    if (doubtful) return doubtful;
    for (const Individual &each : evolve(TimeModel{}, Purpose::build)) {
      if (each.gain <= 1 - (1 / min_gain) || each.fitness <= worthwhile_gain / 4) continue;
      if (!emulates()) return each.vector;
      const std::optional<Trial> emulated = history_.emulate({each.vector}).front();
      return !emulated || emulated->error <= near_miss ? std::optional(each.vector) : std::nullopt;
    }
    return std::nullopt;
  }

  /// Small steps are worth taking only if they can add up to min_gain.
  [[nodiscard]] bool could_matter(const Individual &individual) const {
    return std::min(times_.predict(narrowest_), best_.time * (1 - individual.gain)) * context_.options.min_gain < 1;
  }

  /// Whether two candidates would mostly pass or fail together.
  [[nodiscard]] bool alike(const Individual &one, const Individual &other) const {
    return errors_.pass_chance(one.active, other.active) > 0.8 && errors_.pass_chance(other.active, one.active) > 0.8;
  }

  void learn() {
    const auto &[records, emulations, contributions] = history_.measured();
    for (int r = static_cast<int>(savings_.size()); r < std::ssize(records); ++r) {
      const Formats formats = resolve(model_, records[r].vector);
      const Trial &trial = records[r].trial;
      savings_.push_back(context_.cost.savings(formats));
      times_.observe(savings_.back(), trial);
      if (history_.is_current(r)) errors_.observe(active_sources(sources_, formats), trial);
      any_failed_ |= (trial.status == TrialStatus::inaccurate || trial.status == TrialStatus::failed) &&
                     history_.can_emulate(records[r].vector);
    }
    for (std::size_t e = emulated_savings_.size(); e < emulations.size(); ++e) {
      const Formats formats = resolve(model_, emulations[e].vector);
      emulated_savings_.push_back(context_.cost.savings(formats));
      emulated_keys_.push_back(program_key(model_, formats));
      errors_.observe(active_sources(sources_, formats), emulations[e].trial);
    }
    errors_.update();
    find_incumbents();
  }

  void find_incumbents() {
    const auto &[records, emulations, contributions] = history_.measured();
    best_ = {.vector = original_vector(model_)};
    passed_ = history_.passing();
    for (const int r : passed_) {
      const double time = times_.estimate(savings_[r], records[r].trial);
      if (time < best_.time) best_ = {.vector = records[r].vector, .time = time};
    }
    best_emulated_ = best_;
    best_emulated_.time = predicted_best(times_);
    for (std::size_t e = 0; e < emulations.size(); ++e)
      if (const double time = times_.predict(emulated_savings_[e]); emulations[e].trial.status == TrialStatus::passed &&
                                                                    time < best_emulated_.time &&
                                                                    !history_.knows(emulated_keys_[e]))
        best_emulated_ = {.vector = emulations[e].vector, .time = time};
    for (Incumbent *each : {&best_, &best_emulated_})
      each->active = active_sources(sources_, resolve(model_, each->vector));
  }

  /// What passed and only lost in the timing is not worth trying again with small changes.
  [[nodiscard]] double predicted_best(const TimeModel &times) const {
    double time = 1;
    for (const int record : passed_) time = std::min(time, times.predict(savings_[record]));
    return time;
  }

  /// The experts' vectors, the boldest with ever more of its risky units widened, and steps on from the best.
  [[nodiscard]] std::vector<Vector> starts(const Incumbent &best) const {
    std::vector<Vector> starts = genome_.advances(best.vector, best.active, errors_.burdens());
    starts.insert(starts.end(), expert_starts_.begin(), expert_starts_.end());
    starts.insert(starts.end(), {boldest_, best_emulated_.vector});
    for (const double limit : risk_limits) {
      Vector &vector = starts.emplace_back(boldest_);
      for (std::size_t s = 0; s < sources_.size(); ++s)
        if (errors_.risks()[s] > limit && sources_[s].unit != none && !is_packed(sources_[s].format))
          set_format(model_, vector, sources_[s].units, Format::fp64);
      for (const Format format : packed_formats(context_.problem))
        starts.push_back(genome_.packed(best.vector, format, errors_.risks(), limit));
    }
    return starts;
  }

  const std::vector<Individual> &evolve(const TimeModel &times, Purpose purpose) {
    const bool for_emulation = purpose == Purpose::emulation;
    const Incumbent &best = for_emulation ? best_emulated_ : best_;
    return population_.evolve({times, best, for_emulation ? best.time : predicted_best(times), starts(best), purpose});
  }

  SearchContext &context_;
  const Model &model_;
  History &history_;
  std::vector<Source> sources_;
  Genome genome_;
  ErrorModel errors_;
  Vector boldest_;
  Savings narrowest_; ///< Of the boldest vector, with its buffers packed.
  std::vector<Vector> expert_starts_;
  Population population_;
  TimeModel times_;
  std::vector<Savings> savings_; ///< For each record that was learnt from.
  std::vector<int> passed_;      ///< Those of them that passed.
  std::vector<Savings> emulated_savings_;
  std::vector<std::size_t> emulated_keys_;
  Incumbent best_;          ///< The best that has passed a real run, or the original.
  Incumbent best_emulated_; ///< That, or one which has passed in emulation and is predicted to be faster.
  bool any_failed_ = false;
  bool explored_ = false;
  int fruitless_ = 0;
  int fruitless_emulations_ = 0;
};

} // namespace

void search_ga(SearchContext &context) { GeneticSearch(context, true).run(); }

void search_ga_unbred(SearchContext &context) { GeneticSearch(context, false).run(); }

} // namespace mixtune
