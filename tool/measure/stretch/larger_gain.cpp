#include "tool/measure/stretch/larger_gain.h"

#include "support/stopwatch.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace mixtune {
namespace {

/// A smaller whole number is seldom a size.
constexpr double least_size = 16;

constexpr double clearly_more = 1.15;
constexpr int timed_pairs = 3;

/// The least gain in a few pairs of runs. It stops at one that is under `wanted`.
double least_gain(Baseline &input, const std::filesystem::path &original, const std::filesystem::path &program,
                  double wanted) {
  double least = HUGE_VAL;
  for (int pair = 0; pair < timed_pairs && least >= wanted; ++pair) {
    const Exit before = input.run(original).exit;
    const Exit after = input.run(program).exit;
    least = input.ended_alike(before) && input.ended_alike(after) ? std::min(least, before.seconds / after.seconds) : 0;
  }
  return least;
}

} // namespace

std::string find_larger_gain(MovedInputs &moved, InputSet &inputs, const std::filesystem::path &program, double gain,
                             double seconds) {
  const Stopwatch clock;
  const double wanted = clearly_more * gain;
  for (const double factor : {2, 8})
    for (const GivenNumber &number : moved.numbers()) {
      if (!number.whole || number.value < least_size || number.input != inputs.confirming()) continue;
      const double for_a_run = (seconds - clock.seconds()) / (moved.runs_to_make() + 1 + (2 * timed_pairs));
      if (for_a_run < factor * inputs.baseline(number.input).seconds()) return {};
      const StretchedInput larger = moved.make(number, factor * number.value, for_a_run).input;
      if (!larger.baseline) continue;
      const Judgement judgement = larger.baseline->judge_once(program);
      if (!judgement.passed() || larger.baseline->seconds() < wanted * judgement.run.exit.seconds) continue;
      if (const double least = least_gain(*larger.baseline, inputs.original(), program, wanted); least >= wanted)
        return fmt::format("with {}, the best candidate passes and ran at least {:.2f}x as fast in each of {} pairs of "
                           "runs; if your real inputs are that large, tune on one of them",
                           larger.description, least, timed_pairs);
    }
  return {};
}

} // namespace mixtune
