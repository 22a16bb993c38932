#include "ga/polish/safeguards.h"
#include "tests/ga/synthetic.h"

#include "passes/dataflow/groups.h"
#include "support/error.h"

#include <gmock/gmock.h>

namespace mixtune {
namespace {

using testing::HasSubstr;
using testing::UnorderedElementsAreArray;

const Vector &winner(const SearchResult &result) { return result.trials.at(result.finalists.at(0)).vector; }

Vector narrowed(const Sketch &sketch, const std::vector<UnitId> &units) {
  Vector vector = original_vector(sketch.model);
  for (const UnitId unit : units) vector[unit] = Format::fp32;
  return vector;
}

struct FieldAndSum : testing::Test {
  Sketch sketch;
  std::vector<UnitId> field = sketch.kernel();
  UnitId sum = sketch.total(field[1], 1e5);
  SyntheticEvaluator evaluator{sketch};

  FieldAndSum() { evaluator.errors[sum] = 500; }
  SearchResult run(const SearchOptions &options = {}) { return search(sketch.problem(), evaluator, options); }
};

TEST_F(FieldAndSum, NarrowsTheFieldAndKeepsTheSumInAFewRuns) {
  const SearchResult result = run();
  EXPECT_THAT(evaluator.changed(winner(result)), UnorderedElementsAreArray(field));
  EXPECT_LE(evaluator.runs, 4);
  EXPECT_TRUE(result.converged);
  EXPECT_EQ(result.proposed - result.filtered, evaluator.runs);
  EXPECT_GT(result.filtered, 0);
}

TEST(Search, EveryStrategyFindsTheOptimumAmongGroups) {
  Sketch sketch;
  const std::vector<UnitId> sound = sketch.kernel();
  const std::vector<UnitId> fragile = sketch.kernel();
  SyntheticEvaluator evaluator(sketch);
  for (int u = 0; u < 6; ++u) evaluator.errors[UnitId(fragile[0] + u)] = 500;
  for (const std::string &strategy : strategy_names())
    EXPECT_THAT(evaluator.changed(winner(search(sketch.problem(), evaluator, {.strategy = strategy}))),
                UnorderedElementsAreArray(sound))
        << strategy;
}

/// AMPT-GA's groups are fixed and come from static counts, by which the sum's loop is as hot as the field's. So no
/// vector of its search narrows one without the other.
TEST_F(FieldAndSum, OnlyAmptGaCannotPartTheSumFromTheField) {
  const Groups fixed = find_groups(sketch.model, static_weights(sketch.model));
  EXPECT_EQ(fixed.of_unit[sum], fixed.of_unit[field[1]]);
  for (const std::string &strategy : strategy_names()) {
    const SearchResult result = run({.strategy = strategy});
    if (strategy == "ampt-ga")
      EXPECT_THAT(result.finalists, testing::IsEmpty());
    else
      EXPECT_THAT(evaluator.changed(winner(result)), UnorderedElementsAreArray(field)) << strategy;
  }
}

TEST_F(FieldAndSum, ExplainsEachUnit) {
  const SearchResult result = run();
  const std::vector<Evidence> evidence = explain(sketch.problem(), {}, result, winner(result));
  EXPECT_THAT(evidence[sum].reason, HasSubstr("long sum"));
  EXPECT_THAT(evidence[sum].reason, HasSubstr("500 times"));
  EXPECT_THAT(evidence[field[0]].reason, HasSubstr("passes the checks"));
  EXPECT_GT(evidence[field[0]].time_share, 10 * evidence[sum].time_share);
}

TEST_F(FieldAndSum, EndsUnchangedWhenNothingHotToleratesFloat) {
  for (const UnitId unit : sketch.model.units.ids()) evaluator.errors[unit] = 100;
  const SearchResult result = run();
  EXPECT_TRUE(result.finalists.empty());
  EXPECT_THAT(result.reason, HasSubstr("failed the checks"));
  EXPECT_LE(evaluator.runs, 10);
}

TEST_F(FieldAndSum, StopsSoonWhenThePredictedGainIsNotThere) {
  evaluator.true_time = [](const Vector &) { return 1.0; };
  evaluator.noise = 0.005;
  const SearchResult result = run();
  EXPECT_TRUE(result.finalists.empty());
  EXPECT_LE(evaluator.runs, 6);
}

TEST_F(FieldAndSum, SendsAPromisingCandidateToConfirmationIfItsTimeWasDisturbed) {
  evaluator.true_time = [&, honest = evaluator.true_time](const Vector &vector) {
    return evaluator.changed(vector) == field ? 1.25 : honest(vector);
  };
  EXPECT_EQ(winner(run())[field[0]], Format::fp32);
}

TEST(Search, SendsAMeasuredGainToConfirmationThoughNoneIsPredicted) {
  Sketch sketch;
  sketch.kernel(1e6);
  for (const UnitId unit : sketch.kernel(1e8)) sketch.model.units[unit].pin = {.reason = "a library takes its address"};
  for (unsigned seed = 1; seed <= 20; ++seed) {
    SyntheticEvaluator evaluator(sketch, seed);
    evaluator.true_time = [](const Vector &) { return 0.92; };
    evaluator.noise = 0.1;
    const SearchResult result = search(sketch.problem(), evaluator, {});
    ASSERT_FALSE(result.trials.empty());
    const bool measured_a_gain =
        std::ranges::any_of(result.trials, [](const TrialRecord &each) { return *each.trial.cost < 0.97; });
    EXPECT_TRUE(!measured_a_gain || !result.finalists.empty()) << "seed " << seed << ": " << result.reason;
  }
}

TEST_F(FieldAndSum, RecoversFromAMisleadingTime) {
  evaluator.true_time = [&, honest = evaluator.true_time](const Vector &vector) {
    return vector[sum] == Format::fp32 ? 1.09 : honest(vector);
  };
  const SearchResult result = run();
  EXPECT_THAT(evaluator.changed(winner(result)), UnorderedElementsAreArray(field));
}

/// Scalar code, for which the cost model sees next to no gain. The first trial fails, and its one run is unlucky.
TEST(Search, RunsTheLargestPlausibleCandidateBeforeItGivesUp) {
  Sketch sketch;
  const std::vector<UnitId> field = sketch.kernel();
  sketch.weights.loops[0].vectorized = false;
  for (NodeWeight &node : sketch.weights.nodes) node.footprint = 2000;
  const UnitId sum = sketch.total(field[1], 10);
  ASSERT_LT(early_verdict(sketch.problem()).best_speedup, 1.03);
  SyntheticEvaluator evaluator(sketch);
  evaluator.errors[sum] = 500;
  evaluator.true_time = [&](const Vector &vector) {
    const bool all = std::ranges::all_of(field, [&](UnitId unit) { return vector[unit] == Format::fp32; });
    return all && vector[sum] == Format::fp64 ? 0.77 : 1.2;
  };
  const SearchResult result = search(sketch.problem(), evaluator, {});
  EXPECT_LT(evaluator.true_time(winner(result)), 0.8);
  EXPECT_LE(evaluator.runs, 10);
}

TEST(Search, IsNotMisledByRunsThatVaryByAFifth) {
  Sketch sketch;
  std::vector<UnitId> hot;
  for (int k = 0; k < 4; ++k) std::ranges::copy(sketch.kernel(), std::back_inserter(hot));
  sketch.total(hot[1], 1e3);
  for (unsigned seed = 1; seed <= 10; ++seed) {
    SyntheticEvaluator evaluator(sketch, seed);
    evaluator.noise = 0.2;
    EXPECT_THAT(evaluator.changed(winner(search(sketch.problem(), evaluator, {.seed = seed}))),
                UnorderedElementsAreArray(hot))
        << "seed " << seed;
    EXPECT_LE(evaluator.runs, 3) << "seed " << seed;
  }
}

TEST_F(FieldAndSum, LeavesAloneAUnitThatDoesNotBuild) {
  evaluator.unbuildable = sum;
  const SearchResult result = run();
  EXPECT_THAT(evaluator.changed(winner(result)), UnorderedElementsAreArray(field));
  EXPECT_EQ(std::ranges::count(result.trials, TrialStatus::unbuildable, [](auto &each) { return each.trial.status; }),
            1);
}

TEST_F(FieldAndSum, KeepsToItsBudgets) {
  EXPECT_FALSE(run({.max_candidates = 1}).converged);
  EXPECT_EQ(evaluator.runs, 1);
  evaluator.budget = 2;
  EXPECT_THAT(run().reason, HasSubstr("budget"));
}

TEST_F(FieldAndSum, RestoresWhatEarnsNoTime) {
  evaluator.errors.clear();
  EXPECT_THAT(evaluator.changed(winner(run())), UnorderedElementsAreArray(field));
}

TEST_F(FieldAndSum, KeepsARoundingOnlyIfItSavesManyLines) {
  evaluator.errors.clear();
  for (const int lines : {2, 200}) {
    evaluator.patch_lines = [&](const Vector &vector) { return vector[sum] == Format::fp32 ? 1 : lines; };
    EXPECT_EQ(winner(run())[sum], lines == 2 ? Format::fp64 : Format::fp32);
  }
}

TEST_F(FieldAndSum, DoesNotRestoreWhatMeasuresSlowerThoughItLooksCold) {
  evaluator.errors.clear();
  evaluator.true_time = [&, honest = evaluator.true_time](const Vector &vector) {
    return honest(vector) * (vector[sum] == Format::fp32 ? 0.9 : 1);
  };
  EXPECT_EQ(winner(run())[sum], Format::fp32);
}

TEST(Search, MeasuresASafeguardThatWasPredictedToBeTooDear) {
  Sketch sketch;
  const std::vector<UnitId> field = sketch.kernel();
  const std::vector<UnitId> fragile = sketch.kernel();
  Problem problem = sketch.problem();
  problem.hazards = {{.node = NodeId(0), .part = {.units = {fragile.begin(), fragile.end()}}, .text = "it may break"}};
  for (const double safe_time : {0.55, 0.9}) {
    SyntheticEvaluator evaluator(sketch);
    evaluator.noise = 0.001;
    evaluator.true_time = [&](const Vector &vector) { return vector[fragile[0]] == Format::fp32 ? 0.5 : safe_time; };
    const SearchResult result = search(problem, evaluator, {});
    const bool affordable = safe_time < 0.6;
    EXPECT_EQ(winner(result)[fragile[0]], affordable ? Format::fp64 : Format::fp32);
    EXPECT_EQ(winner(result)[field[0]], Format::fp32);
    EXPECT_THAT(explain(problem, {}, result, winner(result))[fragile[0]].reason,
                HasSubstr(affordable ? "'unpin' was measured to gain 10%" : "passes the checks"));
  }
}

TEST(Search, MeasuresASafeguardThatWasPredictedToBeCheapIfTheGainStaysAway) {
  Sketch sketch;
  sketch.kernel();
  const std::vector<UnitId> fragile = sketch.kernel();
  Problem problem = sketch.problem();
  problem.hazards = {{.node = NodeId(0), .part = {.units = {fragile.begin(), fragile.end()}}, .text = "it may break"}};
  problem.hazards[0].kept = true;
  for (const auto &[safe_time, exposed_time, format] :
       {std::tuple(1.0, 0.7, Format::fp32), {0.92, 0.88, Format::fp64}, {0.7, 0.6, Format::fp64}}) {
    SyntheticEvaluator evaluator(sketch);
    evaluator.noise = 0.001;
    evaluator.true_time = [&, times = std::pair(exposed_time, safe_time)](const Vector &vector) {
      return vector[fragile[0]] == Format::fp32 ? times.first : times.second;
    };
    EXPECT_EQ(winner(search(problem, evaluator, {}))[fragile[0]], format) << safe_time;
  }
}

TEST(Search, LiftsOnlyTheSafeguardsThatTakeTime) {
  Sketch sketch;
  sketch.kernel();
  const std::vector<UnitId> hot = sketch.kernel();
  const std::vector<UnitId> cold = sketch.kernel(10);
  Problem problem = sketch.problem();
  problem.hazards = {{.node = NodeId(0), .part = {.units = {cold.begin(), cold.end()}}, .kept = true},
                     {.node = NodeId(0), .part = {.units = {hot.begin(), hot.end()}}, .kept = true}};
  SyntheticEvaluator evaluator(sketch);
  evaluator.noise = 0.001;
  evaluator.true_time = [&](const Vector &vector) { return vector[hot[0]] == Format::fp32 ? 0.6 : 1.0; };
  const SearchResult result = search(problem, evaluator, {});
  EXPECT_EQ(winner(result)[hot[0]], Format::fp32);
  for (const TrialRecord &record : result.trials) EXPECT_EQ(record.vector[cold[0]], Format::fp64);
}

TEST(Search, HoldsEachSafeguardToTheAllowanceOfItsConcern) {
  Sketch sketch;
  sketch.kernel();
  const std::vector<UnitId> likely = sketch.kernel();
  const std::vector<UnitId> possible = sketch.kernel();
  Problem problem = sketch.problem();
  problem.hazards = {{.node = NodeId(0), .part = {.units = {likely.begin(), likely.end()}}, .kept = true},
                     {.concern = Concern::possible,
                      .node = NodeId(0),
                      .part = {.units = {possible.begin(), possible.end()}},
                      .kept = true}};
  SyntheticEvaluator evaluator(sketch);
  evaluator.noise = 0.001;
  evaluator.true_time = [&](const Vector &vector) {
    return 0.5 * (vector[likely[0]] == Format::fp32 ? 1 : 1.1) * (vector[possible[0]] == Format::fp32 ? 1 : 1.1);
  };
  const Vector best = winner(search(problem, evaluator, {}));
  EXPECT_EQ(best[likely[0]], Format::fp64);
  EXPECT_EQ(best[possible[0]], Format::fp32);
}

TEST(Search, KeepsNoHotDataWideForASlightConcernOnTheCostModelsWord) {
  Sketch sketch;
  // The cost model sees no gain in a scalar loop over little data.
  const UnitId hot = sketch.scalar();
  const UnitId cold = sketch.scalar();
  sketch.loop(1e8, false);
  sketch.store(hot, sketch.apply(Op::multiply, {sketch.load(hot), sketch.load(hot)}));
  sketch.print(cold);
  sketch.kernel(1e10);
  std::vector<Hazard> hazards{{.concern = Concern::slight, .part = {.units = {hot}}},
                              {.concern = Concern::slight, .part = {.units = {cold}}}};
  choose_safeguards(sketch.problem(), 1.03, std::vector<bool>(sketch.model.units.size()), hazards);
  EXPECT_THAT(kept_part(hazards).units, testing::ElementsAre(cold));
}

TEST(Search, SpendsNoTimeOnASafeguardWhoseInputBreaksThePatchElsewhere) {
  Sketch sketch;
  const std::vector<UnitId> dear = sketch.kernel(1e9);
  const std::vector<UnitId> cheap = sketch.kernel(3e7);
  const auto is_kept = [&](HazardKind kind, double room) {
    std::vector<Hazard> hazards{{.kind = kind, .part = {.units = {cheap.begin(), cheap.end()}}, .room = room},
                                {.kind = HazardKind::sum, .part = {.units = {dear.begin(), dear.end()}}, .room = 1e4}};
    choose_safeguards(sketch.problem(), 1.03, std::vector<bool>(sketch.model.units.size()), hazards);
    EXPECT_FALSE(hazards[1].kept);
    return hazards[0].kept;
  };
  EXPECT_FALSE(is_kept(HazardKind::sum, 5e3));
  EXPECT_TRUE(is_kept(HazardKind::sum, 20));
  EXPECT_TRUE(is_kept(HazardKind::overflow, 5e3));
}

TEST_F(FieldAndSum, RefusesAnUnknownStrategy) { EXPECT_THROW(run({.strategy = "annealing"}), Error); }

TEST(Search, ResumesWhenAnInputJoins) {
  Sketch sketch;
  const std::vector<UnitId> sound = sketch.kernel();
  const std::vector<UnitId> fragile = sketch.kernel();
  SyntheticEvaluator evaluator(sketch);
  SearchResult first = search(sketch.problem(), evaluator, {});
  for (const UnitId unit : fragile) evaluator.errors[unit] = 30;
  for (const int finalist : first.finalists)
    first.trials[finalist].trial = {.status = TrialStatus::inaccurate, .error = 30};
  const SearchResult second = search(sketch.problem(), evaluator, {}, first.trials);
  EXPECT_THAT(evaluator.changed(winner(second)), UnorderedElementsAreArray(sound));
}

TEST(Search, SplitsAGroupThatHidesTheOptimum) {
  Sketch sketch;
  const UnitId data = sketch.array();
  const UnitId term = sketch.scalar();
  const UnitId result = sketch.array();
  sketch.loop(1e8, false);
  sketch.store(term, sketch.apply(Op::math, {sketch.apply(Op::math, {sketch.load(data)})}));
  sketch.store(result, sketch.apply(Op::add, {sketch.load(term), sketch.load(result)}));
  sketch.print(result);
  SyntheticEvaluator evaluator(sketch);
  evaluator.errors[result] = 40;
  const Vector best = winner(search(sketch.problem(), evaluator, {}));
  EXPECT_LE(evaluator.true_time(best), 1.03 * evaluator.true_time(narrowed(sketch, {data, term})));
}

TEST(Search, NarrowsTheArithmeticThatLiteralsDragIntoDouble) {
  Sketch sketch;
  const UnitId data = sketch.array(Format::fp32);
  sketch.loop(1e8);
  const UnitId compute = sketch.store(data, sketch.apply(Op::divide, {sketch.load(data), sketch.constant()}));
  sketch.print(data);
  SyntheticEvaluator evaluator(sketch);
  EXPECT_THAT(evaluator.changed(winner(search(sketch.problem(), evaluator, {}))), testing::ElementsAre(compute));
}

TEST(Search, NeverRunsAGeneratorInFloat) {
  Sketch sketch;
  sketch.kernel();
  const UnitId state = sketch.scalar();
  sketch.loop(1e4, false);
  sketch.store(state, sketch.apply(Op::multiply, {sketch.load(state, 1e13), sketch.constant()}, 1e13));
  sketch.weights.nodes.back().values.large_integers = 100;
  SyntheticEvaluator evaluator(sketch);
  for (const TrialRecord &record : search(sketch.problem(), evaluator, {}).trials)
    EXPECT_EQ(record.vector[state], Format::fp64);
}

TEST(Search, SpendsNoRunOnAColdUnitThatIsSureToFail) {
  Sketch sketch;
  sketch.kernel();
  const UnitId now = sketch.scalar();
  sketch.loop(1, false);
  sketch.apply(Op::sink, {sketch.apply(Op::add, {sketch.load(now, 1e7), sketch.constant()})});
  SyntheticEvaluator evaluator(sketch);
  evaluator.errors[now] = 1e4;
  EXPECT_EQ(winner(search(sketch.problem(), evaluator, {}))[now], Format::fp64);
  EXPECT_EQ(evaluator.runs, 1);
}

TEST(Search, IsRepeatableFromItsSeed) {
  Sketch sketch;
  for (int k = 0; k < 6; ++k) sketch.kernel();
  const auto vectors = [&] {
    SyntheticEvaluator evaluator(sketch);
    evaluator.errors = {{UnitId(0), 50}, {UnitId(13), 900}};
    std::vector<Vector> all;
    for (const TrialRecord &record : search(sketch.problem(), evaluator, {.seed = 7}).trials)
      all.push_back(record.vector);
    return all;
  };
  EXPECT_EQ(vectors(), vectors());
}

/// Nothing in the profile tells the six fragile kernels from the rest.
TEST(Search, FindsSixFragileKernelsAmongTwentyFourInFortyRuns) {
  Sketch sketch;
  std::vector<std::vector<UnitId>> kernels(24);
  for (std::vector<UnitId> &kernel : kernels) kernel = sketch.kernel();
  for (unsigned seed = 1; seed <= 3; ++seed) {
    std::ranges::shuffle(kernels, std::mt19937(seed));
    SyntheticEvaluator evaluator(sketch, seed);
    std::vector<UnitId> sound;
    for (int k = 0; k < 24; ++k) {
      if (k >= 6) sound.insert(sound.end(), kernels[k].begin(), kernels[k].end());
      for (int u = 0; u < 6 && k < 6; ++u) evaluator.errors[UnitId(kernels[k][0] + u)] = 5 * std::pow(3, k);
    }
    const Vector best = winner(search(sketch.problem(), evaluator, {.seed = seed}));
    const double share = (1 - evaluator.true_time(best)) / (1 - evaluator.true_time(narrowed(sketch, sound)));
    EXPECT_LE(evaluator.runs, 40) << "seed " << seed;
    EXPECT_GE(share, 0.94) << "seed " << seed;
  }
}

} // namespace
} // namespace mixtune
