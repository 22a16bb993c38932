// What makes the runs of an input with `runs` differ: the seeds, and the places in its words that take them.
#pragma once

#include "tool/config/config.h"

namespace mixtune {

/// What a set of seeds is for. Sets for different purposes share no seed.
enum class SeedPurpose : std::uint8_t { search, confirmation, guard };

struct SeedSet {
  SeedPurpose purpose = SeedPurpose::search;
  std::string subject; ///< Other text gives other seeds.

  bool operator==(const SeedSet &) const = default;
};

/// Distinct numbers from 1 to 900,000,000, which are the same on every machine.
std::vector<std::uint32_t> draw_seeds(const SeedSet &set, int count);

/// The seed of every run that is no part of an ensemble: timed, profiled, sanitized, or judged by an ordinary check.
constexpr std::uint32_t single_run_seed = 1;

/// The input with {seed} and each {perturb:NUMBER} filled in. One without `runs` stays as it is. Throws Error (usage)
/// for a malformed {perturb:...}.
Input with_seed(Input input, std::uint32_t seed);

/// Whether the input has `runs` and no place for a seed, so that the program has to vary by itself.
bool seeds_itself(const Input &input);

/// Throws Error (usage) unless all inputs have `runs` and some check has `ensemble`, or none has either.
void validate_ensembles(const Config &config);

} // namespace mixtune
