// The numbers that steer the search and what it learns, each with its reason. docs/search.md says how they are used.
// A price or a gain is a logarithm of speed, so 0.01 is about 1%. A share is a part of the original's time.
#pragma once

#include <array>
#include <cstddef>

namespace mixtune::parameters {

// The utility.

/// A reviewer reads the first lines of a patch and skims the rest, so n lines cost `line_price * log(1 + n / 100)`:
/// 1% for 100 lines, and 5% for 3,000.
constexpr double line_price = 0.015;
constexpr double lines_read_closely = 100;
/// The point of a patch that widens is its brevity: 1% for the first line, 7% for ten, and 18% for 100.
constexpr double widened_line_price = 0.06;
constexpr double few_widened_lines = 5;
/// For rounding everything. It is divided among a program's sources, or a large program could not pay for any gain.
constexpr double rounding_price = 0.05;
/// Added to the sum of the weights below, so that no source of a tiny program costs more than a trial can show.
constexpr double spare_weight = 20;
/// Next to a number's 1. The error of state builds up, and that of a compared value picks another branch.
constexpr double lasting_weight = 3;
/// Mostly its operands are rounded anyway, and have paid for that.
constexpr double statement_weight = 0.25;
/// For narrowing a likely hazard: a quarter of the speed, as before the search, but at most half of the gain.
constexpr double hazard_price = 0.29;
constexpr double hazard_share_of_gain = 0.5;

// Which hazards stay wide from the start.

/// The shares of the speed that are kept, by concern. Less than the last cannot be told from no cost at all.
constexpr double speed_kept_for_imminent = 0.6;
constexpr double speed_kept_for_likely = 0.75;
constexpr double speed_kept_for_possible = 0.96;
constexpr double speed_kept_for_slight = 0.998;
/// Three quarters of a small speedup is no speedup, so a share of the gain is kept too.
constexpr double gain_kept_for_imminent = 0.4;
constexpr double gain_kept_for_likely = 0.5;
/// With less room than this to the end of fp32's range, the next larger input may well fail.
constexpr double imminent_room = 100;
/// Two hazards strike on about the same input if their rooms are within this factor, which is one step of stretching.
constexpr double alike_room = 10;

// The refit. A spread is the standard deviation of a factor before any trial.

/// Real codes have gained half of what was predicted.
constexpr double overall_spread = 0.5;
/// One loop can be off by nearly as much on its own. Kinds of work overlap, so an error in one shows only in part.
constexpr double region_spread = 0.4;
constexpr double work_spread = 0.15;
/// Of the time in narrowed variables. Real codes have gained 30% where 5% was predicted, in caches and on gathers.
constexpr double narrowed_spread = 0.15;
/// Of the time in scalar operations that cost the same in both formats, some of which a compiler packs.
constexpr double unpriced_gain = 0.1;
constexpr double unpriced_spread = 0.15;
/// Of the time in loops that mix formats, which are often slower than either pure version.
constexpr double mixed_loss = 0.05;
constexpr double mixed_spread = 0.05;
/// A loop counts as half mixed when casts are this part of it, since a single cast can cost it its vectors.
constexpr double mixing_casts = 0.05;
/// What code layout does to one candidate's time. It would not last into the user's build.
constexpr double layout_noise = 0.015;
/// A trial that fails has one run, which may have taken another path through the program.
constexpr double inaccurate_noise = 0.08;
/// A busy machine can slow a run this much, so a loss is doubted by twice its size, up to this.
constexpr double disturbance = 0.25;
/// A slower trial, from subnormal numbers say, tells no more of other candidates than one this slow.
constexpr double longest_time = 1.5;
/// Keeps a logarithm finite where factors overshoot.
constexpr double shortest_time = 0.02;
/// A trial's own time counts only beyond this many standard errors from the refit, so that luck does not rank it.
constexpr double significant = 1.5;
/// Bounds the cost of a fit for strategies that run thousands of candidates.
constexpr std::size_t most_timed_trials = 500;

// The error model. Sizes and spreads are in decades, and 0 is the threshold.

/// The profile's first-order analysis overstates amplification, which gets this exponent, give or take.
constexpr double trust_in_amplification = 0.7;
constexpr double amplification_spread = 0.3;
/// Sources that look alike differ by a factor of six, and all guesses may be off together by one of ten.
constexpr double source_spread = 0.8;
constexpr double common_spread = 1;
/// All guesses move down until the typical sources together come to this. A guess that gave up is never corrected.
constexpr double hopeful_size = -1.6;
/// What overflows or holds large integers passes once in 15 times, where no result depends on it.
constexpr double fatal_size = 3;
constexpr double fatal_spread = 2;
/// Errors beyond these are alike: negligible, or saturated.
constexpr double least_size = -2;
constexpr double greatest_size = 5;
/// Each further surprise is this likely, so a program has two or three unless its trials show more.
constexpr double another_surprise = 0.7;
/// Chaos makes any rounding in a group fail. That is this likely, next to a surprise in just one of its sources.
constexpr double group_prominence = 0.5;
/// Errors add with signs, so a trial scatters around the root of the squares, as Student's t. Its scale is learnt:
/// from 7% for the norm of many results, to a factor of two for a single number.
constexpr double least_scatter = 0.03;
constexpr double most_scatter = 0.3;
constexpr double trial_freedom = 6;
/// Errors seldom cancel so well that the square of one is this many times that of a trial which had it.
constexpr double most_cancellation = 30;
/// A check that stays below this share of its threshold steers nothing, and is not worth its computing.
constexpr double notable_error = 0.1;
/// Several chains, since one is slow to change its mind. With fewer samples, breeding would fit their accidents.
constexpr int error_chains = 8;
constexpr int error_samples = 128;
/// Between two samples, a chain takes a step for each source, within these. That keeps an update to about 0.2 s.
constexpr int fewest_chain_steps = 30;
constexpr int most_chain_steps = 600;
/// How far a chain's small steps go, in decades or in standard deviations: about as far as a trial can tell.
constexpr double chain_stride = 0.2;
/// Looking this often for another culprit costs about as much as weighing one.
constexpr int most_blame_tries = 30;

// Which candidates run.

/// The expected improvement that pays for a build, and for an emulated run, which needs none.
constexpr double worth_a_build = 0.005;
constexpr double worth_an_emulation = 0.002;
/// Until a candidate has passed, a failure is worth more than its improvement shows, since it narrows down the cause.
constexpr double worth_a_first_pass = 0.002;
/// Each run that brings nothing shows that the models hope for too much, and raises those by this factor.
constexpr double rising_bar = 1.15;
/// Another compiler rounds in other places, so an emulated error e passes a build with the odds 1 to e to this power.
constexpr double emulation_sharpness = 10;
/// Two candidates that share this much of their chance to pass teach one lesson, so a batch has only one.
constexpr double alike_chance = 0.8;
/// The first candidate leaves out a unit with this burden and share: it would only waste the run.
constexpr double hopeless_burden = 0.8;
constexpr double cold_share = 0.002;
/// The boldest vector without the sources above each of these burdens is a starting point, from daring to timid.
inline constexpr std::array burden_limits{1.0, 0.8, 0.4, 0.2, 0.1, 0.03, 0.01};
/// Only loops and statements with this share get moves of their own. Less could not pay for a build.
constexpr double hot_share = 0.004;
/// The same for a buffer's gain from 16 bits.
constexpr double least_packing_gain = 0.003;

/// A change to a loop's arithmetic adds about ten lines. It must make the program this much faster in a trial, which is
/// also about what a trial can tell, so it is tried only in a loop that has this share of the time.
constexpr double loop_change_gain = 1.04;
constexpr double loop_change_share = 0.04;

// Where error comes from.

/// Emulated parts at first, and in all. That leaves two thirds of the default of 80 runs to the search.
constexpr std::size_t first_parts = 12;
constexpr std::size_t most_part_runs = 28;
/// What has less time can stay wide, whichever of its units is at fault.
constexpr double worth_dividing = 0.02;
/// Several parts that miss a threshold by less than this factor may well be innocent one by one.
constexpr double gross_error = 3;
/// The entries of a winner's error budget, and how often one is halved. A reader takes in no more.
constexpr std::size_t budget_parts = 8;
constexpr int budget_divisions = 3;

// Breeding.

/// A small population with strong elitism, since each round starts from the last and has little to change.
constexpr std::size_t population_size = 20;
constexpr std::size_t elite_size = 4;
constexpr double crossover_rate = 0.5;
/// A trade of one group for another takes two mutations, and either alone loses.
constexpr double another_mutation = 0.5;
/// The share of mutations that take out error. The others mostly add gain.
constexpr double widening_mutations = 0.4;
/// Undoing a move seldom gains time, so one that is already made is mostly drawn again.
constexpr double undoing_mutations = 0.15;
/// A round ends when this many generations have not raised the best fitness by this share.
constexpr int stale_generations = 8;
constexpr double least_progress = 0.01;
/// Generations times the program's operations, and the moves of one hill climb. They keep a round within a second.
constexpr std::size_t breeding_work = 500'000;
constexpr std::size_t most_climbing_steps = 160;

// Polishing, and the finalists.

/// A step must pay even if it costs this many standard deviations more time than the refit expects.
constexpr double caution = 0.5;
/// The first steps restore all that only code with these shares uses, which is most of a large program.
inline constexpr std::array cold_levels{0.0, 1e-4, 1e-3, 1e-2};
/// Restoring a single number saves its declaration and a few literals. Only a buffer can save a clone.
constexpr int lines_of_a_number = 4;
/// Counting lines takes a whole rewrite. These bound the rewrites times the edit sites, and the steps, to seconds.
constexpr std::size_t rewriting_work = 1'000'000;
constexpr std::size_t fewest_rewrites = 20;
constexpr std::size_t most_rewrites = 200;
constexpr std::size_t most_polishing_steps = 600;
/// Confirmation times afresh, so it gets what may reach min_gain within this many standard deviations: one in four.
constexpr double benefit_of_doubt = 0.7;
/// If the first finalist is refused, a new search does better than one that is this much worse.
constexpr double substitute_loss = 0.05;
/// How many have their lines counted, and how many are confirmed, each at the cost of a clean build and many runs.
constexpr std::size_t most_contenders = 8;
constexpr std::size_t most_finalists = 3;

// Repairs after a held-out or stretched input has failed.

/// The share of its gain that a repair for a held-out input keeps. Below that, a search does better.
constexpr double gain_kept = 0.4;
/// Factors on the winner's time: what is too little to measure, and what is too little to search for.
constexpr double free_slowdown = 1.015;
constexpr double slight_slowdown = 1.05;
/// The predictions that one repair may take, each of which visits the whole program.
constexpr std::size_t most_suspects = 200;

} // namespace mixtune::parameters
