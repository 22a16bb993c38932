#include "tool/commands/tune/better_way.h"

#include "ga/utility.h"
#include "support/error.h"
#include "support/text.h"
#include "tool/report/rows.h"

#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>

namespace mixtune {
namespace {

/// Why the float build is not tried, as a clause. Empty if it is.
std::string float_build_obstacle(const Project &project, const TuningSetting &setting) {
  if (setting.cluster) return "widening runs on this machine only";
  if (!project.switch_macro().empty()) return "the patch is to have a switch";
  if (!project.wide_edits().empty()) return "a patch that narrows the default build is merged";
  return project.config().search.only.empty() ? "" : "it narrows more than 'only' lists";
}

/// A line on a float build that flags alone do not select, as where a configure step writes its macro. Or nothing.
std::string ask_for_float_build(const Model &model) {
  const auto found = std::ranges::find(model.configurations, ConfigurationKind::float_build, &Configuration::kind);
  if (found == model.configurations.end()) return "";
  return printable(fmt::format("the project's own float build ({}) is not used: flags alone do not select it, so give "
                               "its command under [build.single]",
                               found->name));
}

/// Builds, searches and confirms. A float build that cannot be used gives an outcome that has only the reason.
Finding search_float_build(Project &project, const BuildVariant &variant, const Problem &original,
                           const TuningSetting &setting, const SearchLimits &limits) {
  try {
    setting.progress.phase("building and analysing the float build, with " + describe(variant));
    const Stopwatch preparation;
    FloatBuild build(project, variant);
    build.project().builder().original();
    Way way(build.project(), make_objective(build), setting,
            preparation.seconds() + build.project().builder().seconds_saved());
    Finding finding = way.search(limits, original, variant);
    way.finish();
    return finding;
  } catch (const Error &error) {
    return {{.reason = error.what()}};
  }
}

std::string in_one_line(std::string text) {
  RE2::GlobalReplace(&text, RE2(R"(\s*\n\s*)", RE2::Latin1), " ");
  constexpr std::size_t longest = 300;
  return text.size() > longest ? text.substr(0, longest) + "..." : text;
}

/// The objective of the original over that of the tuned program.
SpeedupInterval gain_of(const Outcome &outcome) {
  const auto exactly = [](double gain) { return SpeedupInterval{gain, gain, gain}; };
  if (outcome.memory) return exactly(outcome.memory->original / outcome.memory->tuned);
  return outcome.predicted_speedup ? exactly(*outcome.predicted_speedup) : outcome.speedup;
}

std::string describe_gain(const Outcome &outcome) {
  const std::string_view how = outcome.predicted_speedup ? "is predicted at" : "measured";
  return fmt::format("{} {:.2f}x{}, with a patch of {}", how, gain_of(outcome).median,
                     outcome.memory ? " less memory" : "", counted(added_lines(outcome.patch), "line"));
}

/// A patch that changes the default build must gain clearly more than one that does not, and pay for its lines.
bool is_clearly_better(const Outcome &narrowed, const Outcome &widened, double min_gain) {
  const double to_beat = gain_of(widened).median;
  const double price = price_of_lines(added_lines(narrowed.patch) - added_lines(widened.patch));
  return narrowed.is_tuned() && gain_of(narrowed).low > to_beat &&
         gain_of(narrowed).median > to_beat * (min_gain + price);
}

/// Limits that the user has set hold for both searches together. The first may use half.
SearchLimits first_half(const SearchConfig &search) {
  SearchLimits limits;
  if (search.budget) limits.seconds = *search.budget / 2;
  if (search.max_candidates) limits.candidates = std::max(1, *search.max_candidates / 2);
  return limits;
}

SearchLimits left_after(const SearchConfig &search, const SearchSummary &first) {
  SearchLimits limits;
  if (search.budget) limits.seconds = std::max(*search.budget - first.seconds, *search.budget / 2);
  if (search.max_candidates) limits.candidates = std::max(1, *search.max_candidates - first.executed);
  return limits;
}

} // namespace

Finding take_better_way(Project &project, Way &ordinary, const TuningSetting &setting) {
  const SearchConfig &search = project.config().search;
  const Problem &original = ordinary.problem();
  const std::optional<BuildVariant> variant = find_float_build(project);
  if (!search.float_build || search.widen) return ordinary.search(left_after(search, {}), original);
  if (!variant) {
    const std::string line = ask_for_float_build(project.model());
    if (!line.empty()) setting.progress.say(line);
    Finding narrowed = ordinary.search(left_after(search, {}), original);
    narrowed.outcome.other_way = line;
    return narrowed;
  }

  const std::string obstacle = float_build_obstacle(project, setting);
  Finding widened = obstacle.empty() ? search_float_build(project, *variant, original, setting, first_half(search))
                                     : Finding{{.reason = obstacle}};
  const std::string name = fmt::format("the project's own float build ({})", describe(*variant));
  const SearchLimits left = left_after(search, widened.outcome.search);
  if (!widened.outcome.is_tuned()) {
    const std::string line = printable(fmt::format("{} is not used: {}", name, in_one_line(widened.outcome.reason)));
    setting.progress.say(line);
    Finding narrowed = ordinary.search(left, original);
    narrowed.outcome.other_way = line;
    return narrowed;
  }

  const std::string widened_gain = fmt::format("{} {}", name, describe_gain(widened.outcome));
  setting.progress.say(widened_gain);
  if (const double at_best = early_verdict(original).best_speedup;
      at_best <= gain_of(widened.outcome).median * search.min_gain) {
    widened.outcome.other_way = fmt::format(
        "narrowing the default build was not tried: with all narrowed that is not pinned, it is predicted at {:.2f}x",
        at_best);
    return widened;
  }
  Finding narrowed = ordinary.search(left, original);
  if (is_clearly_better(narrowed.outcome, widened.outcome, search.min_gain)) {
    narrowed.outcome.other_way = widened_gain;
    return narrowed;
  }
  widened.outcome.other_way =
      narrowed.outcome.is_tuned()
          ? "narrowing the default build " + describe_gain(narrowed.outcome)
          : "narrowing the default build gave no patch: " + in_one_line(narrowed.outcome.reason);
  return widened;
}

} // namespace mixtune
