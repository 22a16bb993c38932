#include "tool/measure/confirm/undone_work.h"

#include "ga/predict/cost.h"
#include "tool/measure/confirm/copy_names.h"
#include "tool/measure/profile/weigh.h"

#include <fmt/format.h>

namespace mixtune {
namespace {

/// Loops that end on a test of their values differ by a few percent whenever rounding does.
constexpr double least_work_done = 0.9;

/// Below this share of the time, a loop that stops early gains nothing that can be measured.
constexpr double least_time_share = 0.02;

/// Where work cannot be counted: halving the bytes gives 2x, and a little more if that fits the data into a cache.
constexpr double most_unexplained_speedup = 2.5;
constexpr double most_over_prediction = 2;

/// A function and the rank of a loop in it, or -1 for what lies outside its loops. A patch moves lines and copies
/// functions, and changes neither of these.
using Stretch = std::pair<std::string, int>;

class Stretches {
public:
  explicit Stretches(const Model &model) : model_(model), loops_(model.functions.size()) {
    for (const Loop &loop : model.loops)
      if (loop.instance != none) loops_[model.instances[loop.instance].function].insert(loop.place);
  }

  [[nodiscard]] Stretch at(InstanceId instance, LoopId loop) const {
    const FunctionId function = model_.instances[instance].function;
    const std::set<Place> &loops = loops_[function];
    return {function_before_copying(model_.functions[function].name),
            loop == none ? -1 : static_cast<int>(std::distance(loops.begin(), loops.find(model_.loops[loop].place)))};
  }

private:
  const Model &model_;
  std::vector<std::set<Place>> loops_; ///< By function.
};

/// How often the busiest operation of each stretch ran.
std::map<Stretch, double> count_passes(const Model &model, const Weights &weights) {
  std::map<std::pair<InstanceId, LoopId>, double> by_instance;
  for (const NodeId n : model.nodes.ids())
    if (const Node &node = model.nodes[n]; node.instance != none) {
      double &passes = by_instance[{node.instance, node.loop}];
      passes = std::max(passes, weights.nodes[n].count);
    }
  const Stretches stretches(model);
  std::map<Stretch, double> passes;
  for (const auto &[where, count] : by_instance) passes[stretches.at(where.first, where.second)] += count;
  return passes;
}

struct Shortfall {
  double undone = 0; ///< The share of the original's time that goes to passes which the patch does not make.
  double in_short_loops = 0;
  double worst = 0;
  std::string example;
};

Shortfall find_shortfall(const Problem &problem, const PatchedProfile &patched) {
  const Model &model = problem.model;
  const std::map<Stretch, double> before = count_passes(model, problem.weights);
  const std::map<Stretch, double> after = count_passes(patched.model, patched.weights);
  const Stretches stretches(model);
  const CostModel cost({model, problem.weights, problem.hardware});
  Shortfall shortfall;
  for (const Region &region : cost.regions()) {
    if (region.instance == none) continue;
    const Stretch stretch = stretches.at(region.instance, region.loop);
    if (!after.contains(stretch) || !before.contains(stretch) || after.at(stretch) >= before.at(stretch)) continue;
    const double done = after.at(stretch) / before.at(stretch);
    const double undone = region.time_share * (1 - done);
    shortfall.undone += undone;
    if (done >= least_work_done) continue;
    shortfall.in_short_loops += region.time_share;
    if (undone <= shortfall.worst) continue;
    shortfall.worst = undone;
    const Place &place = region.loop == none ? model.functions[model.instances[region.instance].function].place
                                             : model.loops[region.loop].place;
    shortfall.example = fmt::format("the {} at {} runs {:.0f} times, and {:.0f} in the original",
                                    region.loop == none ? "function" : "loop", describe(model, place),
                                    after.at(stretch), before.at(stretch));
  }
  return shortfall;
}

void refuse_unexplained_gain(const Problem &problem, const std::string &why_uncounted, Confirmation &finalist) {
  const double predicted = 1 / CostModel({problem.model, problem.weights, problem.hardware}).time(finalist.vector);
  if (!finalist.speedup ||
      finalist.speedup->interval.low <= std::max(most_unexplained_speedup, most_over_prediction * predicted))
    return;
  finalist.refusal =
      fmt::format("the best candidate measured {:.2f}x where its formats explain {:.2f}x, so it may leave "
                  "work undone; its loops could not be counted, because {}",
                  finalist.speedup->interval.median, predicted, why_uncounted);
}

/// Lanes split a loop in two, and make the same passes. So the loops are counted in the patch without them.
PatchedProfile profile_same_loops(Project &project, Baseline &timed, Confirmation &finalist) {
  const auto makes_lanes = [](const Transformation &each) {
    const auto *change = std::get_if<LoopChange>(&each);
    return change != nullptr && change->kind == Transform::sums;
  };
  if (std::ranges::none_of(choose(project.model(), finalist.vector).transformations, makes_lanes))
    return profile_clean_copy(project, timed);
  const std::string refusal = prepare_finalist(project, without_loop_changes(project.model(), finalist.vector)).refusal;
  PatchedProfile patched = refusal.empty() ? profile_clean_copy(project, timed) : PatchedProfile{.failure = refusal};
  build_finalist(project, finalist);
  return patched;
}

} // namespace

void check_work(Project &project, Baseline &timed, const Problem &problem, const Problem &original,
                Confirmation &finalist) {
  const SearchConfig &search = project.config().search;
  const PatchedProfile patched = original.weights.profiled ? profile_same_loops(project, timed, finalist)
                                                           : PatchedProfile{.failure = "there is no profile"};
  if (!patched.failure.empty()) {
    if (original.weights.profiled)
      finalist.warnings.push_back("the patched program's loops were not compared with the original's, because " +
                                  patched.failure +
                                  "; the profile is built with Clang, which may take #if branches that the patch "
                                  "leaves alone");
    refuse_unexplained_gain(problem, patched.failure, finalist);
  } else if (const Shortfall shortfall = find_shortfall(original, patched);
             shortfall.in_short_loops >= least_time_share) {
    finalist.refusal = "the best candidate leaves work undone: " + shortfall.example;
  } else if (finalist.speedup && search.objective == ObjectiveKind::time &&
             finalist.speedup->interval.low * (1 - shortfall.undone) <= search.min_gain) {
    finalist.refusal = fmt::format("the best candidate owes its {:.2f}x to doing {:.1f}% less work",
                                   finalist.speedup->interval.median, 100 * shortfall.undone);
  }
}

} // namespace mixtune
