#include "tool/compare/equivalence.h"

#include <cmath>
#include <fmt/format.h>
#include <functional>
#include <gtest/gtest.h>
#include <random>

namespace mixtune {
namespace {

/// Each gives values with a mean of 0 and a standard deviation of 1.
using Shape = std::function<double(std::mt19937_64 &)>;

double normal(std::mt19937_64 &random) { return std::normal_distribution()(random); }
double exponential(std::mt19937_64 &random) { return std::exponential_distribution()(random) - 1; }
double student_3(std::mt19937_64 &random) { return std::student_t_distribution(3.0)(random) / std::sqrt(3); }
double lognormal(std::mt19937_64 &random) {
  return (std::exp(normal(random)) - std::exp(0.5)) / std::sqrt(std::exp(2) - std::exp(1));
}

/// Zero in 49 runs of 50.
double rare_jump(std::mt19937_64 &random) { return (std::bernoulli_distribution(0.02)(random) ? 0.98 : -0.02) / 0.14; }

/// A program whose result has a mean of 1000, and a candidate. The default allowance lets that mean move by 1.
struct Experiment {
  Shape shape = normal;
  /// The original's runs are normal with a deviation of 50, and `shape` is what the candidate adds to each. Otherwise
  /// the runs of both are independent, and have that shape.
  bool follows = false;
  double shift = 0;
  double scale = 1; ///< Of `shape`, in the candidate.
  int runs = 60;
  EnsembleTolerance allowance{.rel = 1e-3};
};

double pass_rate(const Experiment &experiment, int repeats = 1000) {
  std::mt19937_64 random(1);
  std::vector<double> original(experiment.runs);
  std::vector<double> candidate(experiment.runs);
  int passed = 0;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    for (int run = 0; run < experiment.runs; ++run) {
      original[run] = 1000 + (experiment.follows ? 50 * normal(random) : experiment.shape(random));
      candidate[run] = (experiment.follows ? original[run] : 1000) + experiment.shift +
                       (experiment.scale * experiment.shape(random));
    }
    const auto [mean, spread] = test_equivalence(original, candidate, experiment.allowance);
    passed += mean.bound <= 1 && spread.bound <= 1 ? 1 : 0;
  }
  return static_cast<double>(passed) / repeats;
}

// Student's own paired data. The differences have a mean of 1.58 and a standard error of 0.3889587, and tables give
// 1.833113 for nine degrees of freedom.
TEST(Equivalence, WithAFixedToleranceTheBoundIsThatOfThePairedTInterval) {
  const std::vector first{0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0};
  const std::vector second{1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4};
  const StatisticChange mean = test_equivalence(first, second, {.abs = 2}).mean;
  EXPECT_NEAR(mean.seen, 1.58 / 2, 1e-12);
  EXPECT_NEAR(mean.bound, 2.2930053 / 2, 1e-7);
}

TEST(Equivalence, AChangeOfWhatIsAllowedPassesOneTimeInTwenty) {
  EXPECT_NEAR(pass_rate({.shift = 1}), false_pass_rate, 0.02);
  EXPECT_NEAR(pass_rate({.follows = true, .shift = -1}), false_pass_rate, 0.02);
  EXPECT_NEAR(pass_rate({.scale = 2, .allowance = {.abs = 2}}), false_pass_rate, 0.02);
  EXPECT_LT(pass_rate({.shift = 1.5}), 0.002);
}

TEST(Equivalence, AllowsForTheErrorInTheOriginalsOwnSpread) {
  EXPECT_LT(pass_rate({.follows = true, .shift = 50, .allowance = {.sigmas = 1}}), false_pass_rate + 0.01);
}

TEST(Equivalence, TooMuchNoiseFailsEvenAnUnchangedProgram) {
  EXPECT_LT(pass_rate({.runs = 10, .allowance = {.abs = 0.2}}), 0.002);
}

TEST(Equivalence, AnUnchangedProgramPassesWithTheAdvisedRuns) {
  std::mt19937_64 random(2);
  std::vector<double> original(2000);
  for (double &value : original) value = 1000 + normal(random);
  const EnsembleTolerance allowance{.sigmas = 0.5};
  const auto [mean, spread] = noise_of_independent_runs(original, allowance);
  const std::vector noises{mean.noise, spread.noise};
  EXPECT_NEAR(1 - pass_rate({.runs = *runs_needed(noises), .allowance = allowance}), wanted_false_fail_rate, 0.008);
  EXPECT_NEAR(1 - pass_rate({.allowance = allowance}), false_fail_rate(noises, 60), 0.05);
  EXPECT_EQ(runs_needed(std::vector{1e4}), std::nullopt);
}

TEST(Equivalence, RunsThatFollowTheOriginalsNeedNoLooseTolerance) {
  EXPECT_EQ(pass_rate({.follows = true, .scale = 1e-4, .runs = 10, .allowance = {.rel = 1e-6}}), 1);
}

TEST(Equivalence, ALostSpreadFailsUnlessItIsFarBelowTheTolerance) {
  EXPECT_EQ(pass_rate({.scale = 0}), 0);
  EXPECT_EQ(pass_rate({.scale = 0, .allowance = {.abs = 20}}), 1);
}

TEST(Equivalence, AMeanNearZeroGivesARelativeToleranceNoSize) {
  const std::vector original{1.0, -1.1, 0.9, -0.7};
  EXPECT_EQ(test_equivalence(original, std::vector{1.0, -1.1, 0.9, -0.7001}, {.rel = 0.1}).mean.bound, HUGE_VAL);
  EXPECT_EQ(test_equivalence(original, original, {.rel = 0.1}).mean.bound, 0);
}

TEST(Equivalence, TakesTheLargestAndSmallestDoubles) {
  for (const double unit : {1e300, -1e-300}) {
    const std::vector original{10 * unit, 11 * unit, 12 * unit};
    const std::vector candidate{10.1 * unit, 11.11 * unit, 12.12 * unit};
    EXPECT_NEAR(test_equivalence(original, candidate, {.rel = 0.02}).mean.bound, 0.5, 1e-9);
  }
}

void print_rates(const std::string &name, const Experiment &base) {
  constexpr int repeats = 10'000;
  const auto rate = [&](double shift, double scale) {
    Experiment experiment = base;
    experiment.shift = shift;
    experiment.scale = scale;
    // A wide tolerance keeps the test of the mean from hiding that of the spread.
    if (scale != 1) experiment.allowance = {.abs = 2};
    return 100 * pass_rate(experiment, repeats);
  };
  fmt::print("| {} | {} | {:.1f} |", name, base.runs, 100 - rate(0, 1));
  for (const double shift : {1.0, 1.25, 1.5, 2.0}) fmt::print(" {:.2f} |", std::max(rate(shift, 1), rate(-shift, 1)));
  for (const double scale : {2.0, 3.0})
    fmt::print("{}", base.follows ? " |" : fmt::format(" {:.2f} |", std::max(rate(0, scale), rate(0, 1 / scale))));
  fmt::print("\n");
}

// The table of docs/benchmarks.md.
TEST(Equivalence, DISABLED_PrintsItsRates) {
  const std::vector<std::pair<std::string, Shape>> shapes{
      {"normal", normal}, {"exponential", exponential}, {"Student's t(3)", student_3}, {"lognormal", lognormal}};
  print_rates("Independent, normal", {.runs = 20});
  for (const auto &[name, shape] : shapes) print_rates("Independent, " + name, {.shape = shape});
  print_rates("Independent, normal, sigmas = 1", {.allowance = {.sigmas = 1}});
  print_rates("Independent, lognormal, sigmas = 1", {.shape = lognormal, .allowance = {.sigmas = 1}});
  for (const int runs : {10, 60}) {
    for (const auto &[name, shape] : shapes)
      print_rates("Following, " + name, {.shape = shape, .follows = true, .runs = runs});
    print_rates("Following, rare jump", {.shape = rare_jump, .follows = true, .runs = runs});
  }
}

} // namespace
} // namespace mixtune
