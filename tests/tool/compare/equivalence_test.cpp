#include "tool/results/ensemble/equivalence.h"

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

Shape jump(double share) {
  return [share](std::mt19937_64 &random) {
    return ((std::bernoulli_distribution(share)(random) ? 1 : 0) - share) / std::sqrt(share * (1 - share));
  };
}

double gamma_fifth(std::mt19937_64 &random) { return (std::gamma_distribution(0.2)(random) - 0.2) / std::sqrt(0.2); }
double weibull_half(std::mt19937_64 &random) { return (std::weibull_distribution(0.5)(random) - 2) / std::sqrt(20); }
double pareto_3(std::mt19937_64 &random) {
  return (std::exp(std::exponential_distribution(3.0)(random)) - 1.5) / std::sqrt(0.75);
}
double wide_lognormal(std::mt19937_64 &random) {
  return (std::exp(1.5 * normal(random)) - std::exp(1.125)) / std::sqrt(std::exp(4.5) - std::exp(2.25));
}

/// One run in ten comes from a second normal distribution, six deviations higher.
double two_humps(std::mt19937_64 &random) {
  return (normal(random) + (std::bernoulli_distribution(0.1)(random) ? 6 : 0) - 0.6) / std::sqrt(4.24);
}

double chi_square_1(std::mt19937_64 &random) { return (std::pow(normal(random), 2) - 1) / std::sqrt(2); }
double poisson_half(std::mt19937_64 &random) { return (std::poisson_distribution(0.5)(random) - 0.5) / std::sqrt(0.5); }

/// Fréchet's distribution of maxima, whose third moment is infinite.
double frechet(std::mt19937_64 &random) {
  const double mean = std::tgamma(0.6);
  return (std::pow(std::exponential_distribution()(random), -0.4) - mean) / std::sqrt(std::tgamma(0.2) - (mean * mean));
}

/// Zero in three runs of five, and exponential in the others.
double often_zero(std::mt19937_64 &random) {
  return ((std::bernoulli_distribution(0.4)(random) ? 1 + exponential(random) : 0) - 0.4) / 0.8;
}

/// The last four played no part in choosing the test's constants.
std::vector<std::pair<std::string, Shape>> shapes() {
  return {{"Normal", normal},
          {"Exponential", exponential},
          {"Student's t(3)", student_3},
          {"Lognormal", lognormal},
          {"A jump in 1 run of 50", jump(0.02)},
          {"Gamma(0.2)", gamma_fifth},
          {"Weibull(0.5)", weibull_half},
          {"Pareto(3)", pareto_3},
          {"Lognormal(1.5)", wide_lognormal},
          {"Two humps", two_humps},
          {"A jump in 1 run of 10", jump(0.1)},
          {"Chi-square(1)", chi_square_1},
          {"Poisson(0.5)", poisson_half},
          {"Fréchet(2.5)", frechet},
          {"Often zero", often_zero}};
}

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
  bool only_spread = false;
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
    passed += (mean.bound <= 1 || experiment.only_spread) && spread.bound <= 1 ? 1 : 0;
  }
  return static_cast<double>(passed) / repeats;
}

// Student's own paired data, whose differences have a mean of 1.58 and reach 3.02 from it. With an eleventh at 33.64,
// their mean is 4.494545 and its standard error 2.935704. Tables give 1.812461 for ten degrees of freedom.
TEST(Equivalence, WithAFixedToleranceTheBoundIsThatOfThePairedTIntervalWithOneMoreRun) {
  const std::vector first{0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0};
  const std::vector second{1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4};
  const StatisticChange mean = test_equivalence(first, second, {.abs = 2}).mean;
  EXPECT_NEAR(mean.seen, 1.58 / 2, 1e-12);
  EXPECT_NEAR(mean.bound, (4.494545 + (1.812461 * 2.935704)) / 2, 1e-5);
}

TEST(Equivalence, AChangeOfWhatIsAllowedSeldomPassesWhateverItsShape) {
  for (const auto &[name, shape] : shapes()) {
    SCOPED_TRACE(name);
    for (const int runs : {10, 60})
      EXPECT_LE(pass_rate({.shape = shape, .follows = true, .shift = 1, .runs = runs}, 400), false_pass_rate);
    EXPECT_LE(pass_rate({.shape = shape, .shift = -1}, 400), false_pass_rate);
  }
  EXPECT_LE(pass_rate({.shape = weibull_half, .follows = true, .shift = 1, .scale = 3, .runs = 10}), false_pass_rate);
  EXPECT_LE(pass_rate({.shape = lognormal, .follows = true, .shift = 1, .scale = 3}), false_pass_rate);
  EXPECT_LE(pass_rate({.shape = lognormal, .scale = 2, .allowance = {}, .only_spread = true}), false_pass_rate);
}

TEST(Equivalence, AFaultAsRareAsStatedIsMissedOneTimeInTwenty) {
  const double share = unseen_fault_rate(30);
  const double scale = 1e6;
  // The other runs are the original's own.
  const double shift = scale * std::sqrt(share / (1 - share));
  EXPECT_NEAR(pass_rate({.shape = jump(share), .follows = true, .shift = shift, .scale = scale, .runs = 30}),
              false_pass_rate, 0.02);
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
  const std::vector noises{noise_of_independent_runs(original, allowance)};
  EXPECT_NEAR(1 - pass_rate({.runs = *runs_needed(noises), .allowance = allowance}), wanted_false_fail_rate, 0.008);
  EXPECT_NEAR(1 - pass_rate({.runs = 120, .allowance = allowance}), false_fail_rate(noises, 120), 0.05);
  EXPECT_EQ(runs_needed(std::vector{Noise{.mean = 1e4}}), std::nullopt);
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
    EXPECT_NEAR(test_equivalence(original, candidate, {.rel = 0.02}).mean.seen, 0.5, 1e-9);
  }
}

/// The highest rate, in percent, as the deviation goes from half of the tolerance to eight times it.
double worst_rate(Experiment experiment, int repeats) {
  double worst = 0;
  for (const double deviation : {0.5, 1.0, 2.0, 4.0, 8.0}) {
    experiment.shift = 1 / deviation;
    experiment.allowance = {.rel = 1e-3 / deviation};
    worst = std::max(worst, pass_rate(experiment, repeats));
  }
  return 100 * worst;
}

// The tables of docs/benchmarks.md and docs/noise.md.
TEST(Equivalence, DISABLED_PrintsItsRates) {
  constexpr int repeats = 2000;
  for (const auto &[name, shape] : shapes()) {
    fmt::print("| {} |", name);
    for (const int runs : {10, 60, 200})
      fmt::print(" {:.1f} |", worst_rate({.shape = shape, .follows = true, .runs = runs}, repeats));
    fmt::print(" {:.1f} |", worst_rate({.shape = shape}, repeats));
    const auto spread = [&, drawn = shape](double scale) {
      return pass_rate({.shape = drawn, .scale = scale, .allowance = {}, .only_spread = true}, repeats);
    };
    fmt::print(" {:.1f} |", 100 * std::max(spread(2), spread(0.5)));
    fmt::print(" {:.0f} |\n", 100 - (100 * pass_rate({.shape = shape, .runs = 100}, repeats)));
  }
  std::mt19937_64 random(2);
  std::vector<double> original(20'000);
  for (double &value : original) value = normal(random);
  for (const double sigmas : {2.0, 1.0, 0.5, 0.25, 0.1})
    fmt::print("{} standard deviations: {} runs\n", sigmas,
               *runs_needed(std::vector{noise_of_independent_runs(original, {.sigmas = sigmas})}));
}

} // namespace
} // namespace mixtune
