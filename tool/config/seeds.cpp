#include "tool/config/seeds.h"

#include "support/error.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fmt/format.h>
#include <random>
#include <set>

namespace mixtune {
namespace {

/// Three such ranges end at the largest seed that Marsaglia's RANMAR takes, which is the least of the usual limits.
constexpr std::uint32_t seeds_for_a_purpose = 300'000'000;

constexpr std::string_view seed_mark = "{seed}";
constexpr std::string_view perturb_mark = "{perturb";

/// Reads {perturb:NUMBER} from the start of `rest`.
double take_perturbed_number(std::string_view &rest, const std::string &place) {
  const std::string_view mark = rest.substr(0, std::min(rest.find('}'), rest.size() - 1) + 1);
  rest.remove_prefix(mark.size());
  if (double value = 0; mark.substr(perturb_mark.size()).starts_with(':')) {
    const auto [end, fault] = std::from_chars(mark.data() + perturb_mark.size() + 1, mark.data() + mark.size(), value);
    if (fault == std::errc() && std::isfinite(value) && mark.substr(end - mark.data()) == "}") return value;
  }
  throw Error(Status::usage, fmt::format("'{}' does not name a number to perturb", mark), place,
              "write, for example, {perturb:8.0}");
}

} // namespace

// The standard fixes what the engine and seed_seq give, but not what a distribution makes of it.
std::vector<std::uint32_t> draw_seeds(const SeedSet &set, int count) {
  const auto purpose = static_cast<std::uint32_t>(set.purpose);
  std::vector<unsigned char> bytes(set.subject.begin(), set.subject.end());
  bytes.push_back(purpose);
  std::seed_seq sequence(bytes.begin(), bytes.end());
  std::mt19937_64 random(sequence);
  std::vector<std::uint32_t> seeds;
  for (std::set<std::uint32_t> drawn; std::ssize(seeds) < count;)
    if (const std::uint32_t seed = 1 + (purpose * seeds_for_a_purpose) + (random() % seeds_for_a_purpose);
        drawn.insert(seed).second)
      seeds.push_back(seed);
  return seeds;
}

Input with_seed(Input input, std::uint32_t seed) {
  if (input.runs == 0) return input;
  std::mt19937_64 random(seed);
  const auto fill = [&](std::string &word) {
    std::string filled;
    for (std::string_view rest = word; !rest.empty();) {
      if (rest.starts_with(seed_mark)) {
        filled += std::to_string(seed);
        rest.remove_prefix(seed_mark.size());
      } else if (rest.starts_with(perturb_mark)) {
        const double value = take_perturbed_number(rest, input.place);
        const double change = input.perturbation * (std::ldexp(static_cast<double>(random()), -63) - 1);
        filled += fmt::format("{}", value == 0 ? change : value * (1 + change));
      } else {
        filled += rest[0];
        rest.remove_prefix(1);
      }
    }
    word = filled;
  };
  std::ranges::for_each(input.launcher, fill);
  std::ranges::for_each(input.args, fill);
  for (auto &[name, value] : input.env) fill(value);
  return input;
}

bool seeds_itself(const Input &input) {
  const Input filled = with_seed(input, single_run_seed);
  return input.runs > 0 && filled.launcher == input.launcher && filled.args == input.args && filled.env == input.env;
}

void validate_ensembles(const Config &config) {
  const auto ensemble = std::ranges::find(config.checks, true, &Check::ensemble);
  for (const Input &input : config.inputs) {
    if (input.runs > 0 && ensemble == config.checks.end())
      throw Error(Status::usage, "this input has 'runs', but no check compares statistics over them", input.place,
                  "add ensemble = true to a [[check]]");
    if (input.runs == 0 && ensemble != config.checks.end())
      throw Error(Status::usage,
                  fmt::format("the check at {} has ensemble = true, so every input needs 'runs'", ensemble->place),
                  input.place, R"(write, for example, runs = 60 and args = ["--seed", "{seed}"] under [[input]])");
    with_seed(input, single_run_seed);
  }
}

} // namespace mixtune
