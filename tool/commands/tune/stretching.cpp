#include "tool/commands/tune/stretching.h"

#include "ga/widen/wide_view.h"
#include "support/text.h"
#include "tool/measure/confirm/sanitizer_gate.h"
#include "tool/measure/objectives.h"
#include "tool/measure/stretch/larger_gain.h"

#include <algorithm>
#include <fmt/format.h>

namespace mixtune {
namespace {

/// Stretching gets this share of what the tuning has taken. Where that clears hazards, it may save a second search, and
/// so gets more.
constexpr double usual_share = 0.3;
constexpr double share_with_hazards = 0.6;

/// A program that is quick to tune still gets the time of this many runs, and of a repair, up to these seconds.
constexpr double least_runs = 200;
constexpr double most_for_quick_runs = 40;
constexpr double most_for_quick_repairs = 60;

/// Slow builds make a tuning long, and are no reason for more runs than these.
constexpr double most_runs = 300;

constexpr double cheap_build_seconds = 10;
constexpr int most_repairs = 4;

/// The share of its speed that a repair must keep: as a rule, for an input that is far off, and for one that does not
/// count.
constexpr double speed_kept = 0.8;
constexpr double speed_kept_far_off = 0.9;
constexpr double speed_kept_for_fragile = 0.96;
constexpr double near_factor = 10.001;
constexpr double far_factor = 1001;

/// A run this many times as long has pushed what grows with a run's length.
constexpr double longer_run = 1.7;

/// With less gain, or none, a larger input is timed too, unless the runs are too short to time.
constexpr double small_gain = 1.15;
constexpr double shortest_timed_run = 0.05;

bool can_stay_wide(const Problem &problem, const Hazard &hazard) {
  return !hazard.unpinned && hazard.kind != HazardKind::untested && hazard.concern != Concern::binding &&
         !is_stuck(problem, hazard.part);
}

} // namespace

Stretching::Stretching(Project &project, InputSet &inputs, Progress &progress, const Effort &effort,
                       Conclusion &conclusion)
    : project_(project), inputs_(inputs), progress_(progress), effort_(effort), conclusion_(conclusion) {}

/// Why nothing is stretched, as a clause.
std::string Stretching::obstacle() {
  const Config &config = project_.config();
  // On a cluster, the production input has not run on this machine.
  if (!moved_ && inputs_.has_baseline(inputs_.confirming()))
    moved_.emplace(project_, inputs_, effort_.build_seconds < cheap_build_seconds);
  if (config.search.stretch == 0.0) return "'stretch' is 0";
  if (effort_.on_cluster) return "stretched inputs do not run on a cluster's nodes";
  if (config.inputs[0].runs > 0 || config.inputs[inputs_.confirming()].runs > 0) return "each would take an ensemble";
  if (std::ranges::count(config.build.writable, "/") > 0) return "'writable' turns the confinement of runs off";
  if (!before_) before_ = effort_.build_seconds + effort_.earlier_seconds + effort_.clock.seconds();
  return !moved_ || moved_->numbers().empty() ? "no number was found in the arguments, in small text files or in flags"
                                              : "";
}

double Stretching::share_of_time() const {
  return project_.config().search.stretch.value_or(*before_ * (narrows_hazards_ ? share_with_hazards : usual_share));
}

/// A repaired patch is stretched afresh, so a part is always left.
double Stretching::seconds_for_a_pass() const {
  const double left = std::max(share_of_time() - stretching_seconds_ - repairing_seconds_, share_of_time() / 4);
  if (project_.config().search.stretch) return left;
  const double run = inputs_.baseline(0).seconds();
  const double most = std::max(most_for_quick_runs, most_runs * inputs_.baseline(inputs_.confirming()).seconds());
  return std::max(std::min(left, most), std::min(most_for_quick_runs, 2 + (least_runs * run)));
}

bool Stretching::range_is_declared() const { return inputs_.confirming() != 0 || project_.config().confidence; }

bool Stretching::examine(Problem &problem, double cost, double confirmation_seconds, const Repair &repair) {
  // A patch of --widen only adds precision to what the user has.
  if (project_.config().search.widen) return false;
  const Formats formats = resolve(problem.model, conclusion_.winner->vector);
  narrows_hazards_ = !range_is_declared() && std::ranges::any_of(problem.hazards, [&](const Hazard &hazard) {
    return can_stay_wide(problem, hazard) && hazard.concern == Concern::likely &&
           is_exposed(problem.model, hazard, formats);
  });
  stretcher_.reset();
  std::string why_not = obstacle();
  if (why_not.empty()) why_not = moved_->prepare(conclusion_.winner->program);
  if (why_not.empty()) stretch(cost, confirmation_seconds, repair);
  if (!conclusion_.winner) return false;

  conclusion_.holds_for = stretcher_ ? stretcher_->ranges() : std::vector<HeldRange>();
  conclusion_.not_stretched = why_not.empty() ? "" : "no input was stretched, because " + why_not;
  if (stretcher_ && stretcher_->untried() > 0)
    conclusion_.not_stretched = fmt::format("there was no time to stretch {} of the inputs' {}; 'stretch' allows more",
                                            stretcher_->untried(), counted(moved_->numbers().size(), "number"));
  return keep_hazards_wide(problem, cost);
}

void Stretching::stretch(double cost, double confirmation_seconds, const Repair &repair) {
  first_cost_ = cost;
  const Confirmation &first = *conclusion_.winner;
  first_speedup_ = first.speedup && !first.memory ? first.speedup->interval.low : 0;
  for (bool repaired = true; std::exchange(repaired, false);) {
    progress_.phase("stretching the inputs");
    stretcher_.emplace(*moved_, inputs_, progress_, conclusion_.winner->checks, seconds_for_a_pass());
    while (!repaired && conclusion_.winner) {
      const std::optional<StretchFailure> failure = stretcher_->next_failure(conclusion_.winner->program);
      if (!failure) break;
      Baseline &failing = *failure->input.baseline;
      const bool fatal = failure->gross && failure->factor <= near_factor && !range_is_declared();
      if (const std::optional<RepairTerms> terms =
              terms_for(*failure, fatal, confirmation_seconds + (3 * failing.seconds()))) {
        const Stopwatch clock;
        repaired = repair(*failure, *terms);
        repairing_seconds_ += clock.seconds();
      }
      if (repaired || !fatal) continue;
      // A size that the program was not written for leads it past the ends of its arrays.
      if (original_errs_only_on(project_, failing, inputs_.baseline(moved_->numbers()[failure->number].input))) {
        progress_.log(failure->input.description + " is dropped: the original has a fault of its own there");
        stretcher_->withdraw(*failure);
        continue;
      }
      conclusion_.winner.reset();
      conclusion_.conditions.reset();
      conclusion_.reason =
          fmt::format("the best candidate fails grossly with {}, and no repair was found: {}; if no real "
                      "input goes that far, declare the range with a 'production' input or [confidence]",
                      failure->input.description, failure->judgement.failure);
    }
    stretching_seconds_ += stretcher_->seconds();
  }
}

/// Empty if no repair is tried. A `fatal` failure leaves no patch without one, so any is better than none.
std::optional<RepairTerms> Stretching::terms_for(const StretchFailure &failure, bool fatal, double round_seconds) {
  const double left = std::max(most_for_quick_repairs, share_of_time() - stretching_seconds_ - stretcher_->seconds()) -
                      repairing_seconds_;
  if (fatal) {
    if (++repairs_ > 2 * most_repairs) return std::nullopt;
    return RepairTerms{.slowdown = 1 / speed_kept,
                       .seconds = std::max({left, most_for_quick_repairs, 2 * round_seconds})};
  }
  if (repairs_ >= most_repairs || round_seconds > left) return std::nullopt;
  if (failure.fragile &&
      (project_.is_float_build() || failure.factor > near_factor || std::exchange(tried_fragile_, true)))
    return std::nullopt;
  ++repairs_;
  double kept = failure.factor > far_factor ? speed_kept_far_off : speed_kept;
  if (failure.fragile) kept = speed_kept_for_fragile;
  return RepairTerms{.slowest = first_cost_ / kept,
                     .least_speedup = first_speedup_ * kept,
                     .slowdown = 1 / kept,
                     .only_repair = failure.fragile,
                     .seconds = left / 2};
}

bool Stretching::is_cleared(const Hazard &hazard) const {
  // No run that can be afforded shows these.
  if (hazard.kind == HazardKind::random || hazard.kind == HazardKind::instrument) return false;
  if (range_is_declared()) return true;
  // A program that is given no number has no other input on which to fail.
  const bool pushed_all = stretcher_ ? stretcher_->pushed_all() : moved_ && moved_->numbers().empty();
  if (pushed_all && !moved_->reads_data()) return true;
  if (!stretcher_) return false;
  const bool grows_with_run =
      hazard.kind == HazardKind::counter || hazard.kind == HazardKind::sum || hazard.kind == HazardKind::phase;
  if (grows_with_run && stretcher_->longest_run() >= longer_run) return true;
  return hazard.concern < Concern::likely && stretcher_->longest_run() > 0;
}

bool Stretching::keep_hazards_wide(Problem &problem, double cost) {
  const Formats formats = resolve(problem.model, conclusion_.winner->vector);
  const std::size_t known = withheld_.size();
  for (std::size_t h = 0; h < problem.hazards.size(); ++h) {
    Hazard &hazard = problem.hazards[h];
    if (!can_stay_wide(problem, hazard)) continue;
    hazard.cleared = is_cleared(hazard);
    if (!hazard.cleared && is_exposed(problem.model, hazard, formats)) withheld_.push_back(h);
  }
  if (withheld_.size() == known) return false;
  for (Hazard &hazard : problem.hazards)
    if (can_stay_wide(problem, hazard) && !hazard.cleared) {
      hazard.kept = true;
      hazard.concern = Concern::binding;
    }
  if (!exposed_cost_) exposed_cost_ = cost;
  progress_.say(fmt::format("the best candidate narrows {} that no stretched input has cleared, so the search goes on",
                            counted(withheld_.size() - known, "hazard")));
  conclusion_.winner.reset();
  return true;
}

void Stretching::conclude(Problem &problem) {
  if (!conclusion_.winner) {
    conclusion_.holds_for.clear();
    conclusion_.not_stretched.clear();
  }
  if (withheld_.empty()) return time_larger_input();
  double cost = 1;
  for (const TrialRecord &record : conclusion_.search.trials)
    if (conclusion_.winner && record.vector == conclusion_.winner->vector) cost = record.trial.cost.value_or(cost);
  const bool measured = !is_predicted(project_.config().search);
  for (const std::size_t h : withheld_) {
    problem.hazards[h].unpin_gain = std::max(1.0, cost / *exposed_cost_);
    problem.hazards[h].gain_measured = measured;
  }
  const Hazard &worst = problem.hazards[withheld_.front()];
  if (!conclusion_.winner)
    conclusion_.reason =
        fmt::format("a candidate {} {:.2f}x, but it narrows a hazard at {}, which only 'unpin' allows: "
                    "{}; with that wide, {}",
                    measured ? "measured" : "is predicted at", worst.unpin_gain,
                    describe(problem.model, problem.model.nodes[worst.node].place), worst.text, conclusion_.reason);
}

void Stretching::time_larger_input() {
  const SearchConfig &search = project_.config().search;
  const std::optional<Confirmation> &winner = conclusion_.winner;
  const double gain = winner && winner->speedup ? winner->speedup->interval.median : 1;
  // With a stretcher and no winner, the candidate has been seen to fail.
  if (search.objective != ObjectiveKind::time || search.widen || std::max(gain, search.min_gain) > small_gain ||
      (stretcher_ && !winner) || inputs_.baseline(0).seconds() < shortest_timed_run ||
      !inputs_.has_baseline(inputs_.confirming()))
    return;
  const TrialRecord *best = nullptr;
  for (const TrialRecord &record : conclusion_.search.trials)
    if (record.trial.status == TrialStatus::passed && record.predicted_cost < 1 &&
        (best == nullptr || record.predicted_cost < best->predicted_cost))
      best = &record;
  if (best == nullptr || !obstacle().empty()) return;
  progress_.phase("timing a larger input");
  const std::filesystem::path program =
      winner ? winner->program : project_.builder().build(0, project_.edits(best->vector)).program;
  if (!program.empty() && moved_->prepare(program).empty())
    conclusion_.larger_input =
        find_larger_gain(*moved_, inputs_, program, winner ? gain : std::max(1.0, 1 / best->trial.cost.value_or(1)),
                         seconds_for_a_pass());
}

} // namespace mixtune
