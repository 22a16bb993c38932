// Estimates from few, noisy runs. Nothing here assumes that times are normally distributed.
#pragma once

#include <span>
#include <vector>

namespace mixtune {

constexpr double confidence_level = 0.95;

struct Interval {
  double median = 0;
  double low = 0;
  double high = 0;
};

double median(std::vector<double> values);

/// The median's interval for a single look at the values. For fewer than six it is their range, which is less sure.
Interval sign_test_interval(std::vector<double> values);

/// The mean of the smaller half. Other work on a machine only ever makes a run slower.
double undisturbed(std::vector<double> times);

/// The relative standard deviation of one run, from steps between neighbours, which slow drift does not widen.
double run_to_run_noise(std::span<const double> times);

/// The one-sided Clopper-Pearson bound.
double lowest_pass_rate(int passed, int runs);

} // namespace mixtune
