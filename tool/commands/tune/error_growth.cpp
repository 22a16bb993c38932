#include "tool/commands/tune/error_growth.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <re2/re2.h>

namespace mixtune {
namespace {

/// Sizes must span this factor. Times need more, since they are noisy.
constexpr double least_span = 1.25;
constexpr double least_time_span = 2;

/// Shorter runs are mostly the start of a process.
constexpr double shortest_time = 0.05;

/// A flatter slope is within what the luck of rounding gives.
constexpr double least_exponent = 0.1;

struct Sizes {
  std::string measure;
  std::vector<double> values;
};

std::vector<std::string> words_of(const Input &input) {
  std::vector<std::string> words = input.args;
  words.insert(words.end(), input.flags.begin(), input.flags.end());
  if (!input.command.empty()) words.push_back(input.command);
  return words;
}

std::optional<Sizes> sizes_from_words(std::span<const SizedInput> inputs) {
  static const RE2 sized_word(R"((.*=|-[a-zA-Z])?(\d+))");
  const std::vector<std::string> first = words_of(inputs[0].input);
  std::set<std::size_t> differing;
  for (const SizedInput &each : inputs) {
    const std::vector<std::string> words = words_of(each.input);
    if (words.size() != first.size() || each.input.standard_input != inputs[0].input.standard_input)
      return std::nullopt;
    for (std::size_t w = 0; w < words.size(); ++w)
      if (words[w] != first[w]) differing.insert(w);
  }
  if (differing.size() != 1) return std::nullopt;
  const std::size_t position = *differing.begin();
  Sizes sizes;
  for (const SizedInput &each : inputs) {
    double size = 0;
    if (!RE2::FullMatch(words_of(each.input)[position], sized_word, &sizes.measure, &size) || size == 0)
      return std::nullopt;
    sizes.values.push_back(size);
  }
  sizes.measure.erase(0, sizes.measure.rfind(' ') + 1);
  if (sizes.measure.ends_with('=')) sizes.measure.pop_back();
  if (sizes.measure.empty()) sizes.measure = fmt::format("argument {}", position + 1);
  return sizes;
}

} // namespace

std::optional<ErrorGrowth> fit_error_growth(std::span<const SizedInput> inputs) {
  const auto is_measured = [](const SizedInput &each) { return each.error > 0 && std::isfinite(each.error); };
  std::vector<SizedInput> measured;
  std::ranges::copy_if(inputs, std::back_inserter(measured), is_measured);
  if (measured.size() < 2) return std::nullopt;
  const std::optional<Sizes> from_words = sizes_from_words(measured);
  Sizes sizes = from_words.value_or(Sizes{"the original's time in seconds"});
  if (!from_words)
    for (const SizedInput &each : measured) sizes.values.push_back(std::max(shortest_time, each.seconds));
  const auto [smallest, largest] = std::ranges::minmax_element(sizes.values);
  if (*largest < *smallest * (from_words ? least_span : least_time_span)) return std::nullopt;

  double mean = 0;
  for (const double size : sizes.values) mean += std::log(size) / static_cast<double>(measured.size());
  double covariance = 0;
  double variance = 0;
  for (std::size_t i = 0; i < measured.size(); ++i) {
    const double deviation = std::log(sizes.values[i]) - mean;
    covariance += deviation * std::log(measured[i].error);
    variance += deviation * deviation;
  }
  ErrorGrowth growth{
      .measure = sizes.measure, .smallest = *smallest, .largest = *largest, .exponent = covariance / variance};
  if (growth.exponent >= least_exponent)
    growth.limit = *largest * std::pow(measured[largest - sizes.values.begin()].error, -1 / growth.exponent);
  return growth;
}

} // namespace mixtune
