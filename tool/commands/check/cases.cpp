#include "tool/commands/check/cases.h"

#include "support/text.h"

#include <cmath>
#include <fmt/format.h>

namespace mixtune {

namespace {

/// An error that was recorded as zero could not grow at all, so a smaller one counts as this share of its threshold.
constexpr double least_recorded_share = 1e-3;

Location locate(const Check &check, const Config &config) {
  const std::size_t colon = check.place.rfind(':');
  if (config.file.empty()) return {config.build.sources.front()};
  return {std::filesystem::proximate(config.file), colon == std::string::npos ? 0 : std::atoi(&check.place[colon + 1])};
}

} // namespace

Demands find_demands(const GuardOptions &options, const Config &config, const std::filesystem::path &folder,
                     const std::optional<Record> &record, int input) {
  if (options.stored_outputs && config.inputs[input].runs > 0)
    throw Error(Status::usage, "--stored-outputs keeps single runs, which an ensemble check cannot judge",
                config.inputs[input].place, "leave out that option");
  if (options.update || (!options.max_growth && !options.stored_outputs)) return {};
  const std::string arguments = printable(describe(config.inputs[input]));
  const auto missing = [&](const std::string &what) {
    return Error(Status::usage, fmt::format("has no {} for input {} ({})", what, input, arguments), folder.string(),
                 "add --update to this command to record it, and commit the folder");
  };
  Demands demands{.max_growth = options.max_growth};
  for (int check = 0; check < std::ssize(config.checks); ++check) {
    if (!record) throw missing("record");
    const auto entry = std::ranges::find_if(record->errors, [&](const RecordedError &each) {
      return each.check == check && each.input == input && each.arguments == arguments;
    });
    if (entry == record->errors.end()) throw missing(fmt::format("record of check {}", check));
    demands.errors.push_back(entry->error);
  }
  if (options.stored_outputs) demands.outputs = stored_outputs(folder, input);
  if (options.stored_outputs && demands.outputs.empty()) throw missing("stored output");
  return demands;
}

InputGuard::InputGuard(const Config &config, int input, Demands demands, const std::filesystem::path &scratch,
                       const std::filesystem::path &wide, Baseline::OwnBuild own_build,
                       const std::vector<MarkedProgram> &marked)
    : config_(config), input_(input), demands_(std::move(demands)),
      baseline_(config, Runner(config, config.inputs[input], scratch), wide, 0, std::move(own_build), marked) {
  if (demands_.outputs.empty()) return;
  try {
    stored_.emplace(config.checks, demands_.outputs, command_runner(config), baseline_.falsified_runs());
  } catch (const Error &error) {
    throw Error(Status::usage,
                fmt::format("the stored output of input {} does not fit today's checks: {}", input, error.what()),
                error.place(), "store it again with --update");
  }
}

GuardCase InputGuard::make_case(GuardCase::Kind kind, const Comparison &comparison) const {
  return {kind, input_, printable(describe(config_.inputs[input_])), comparison,
          locate(config_.checks[comparison.check], config_)};
}

Comparison InputGuard::growth(Comparison comparison) const {
  const double recorded = demands_.errors[comparison.check];
  comparison.threshold = *demands_.max_growth * std::max(recorded, least_recorded_share * comparison.threshold);
  comparison.passed = comparison.error <= comparison.threshold;
  if (!comparison.passed)
    comparison.reason = fmt::format(
        "the error has grown from {} to {}, by more than --max-growth {}{}", error_text(recorded),
        error_text(comparison.error), *demands_.max_growth,
        comparison.worst ? fmt::format(", at {} {}", comparison.worst->place, comparison.worst->label) : "");
  return comparison;
}

std::vector<GuardCase> InputGuard::judge(const std::filesystem::path &program) {
  const Judgement judgement = baseline_.scrutinize(program, {SeedPurpose::guard});
  unseen_ = judgement.unseen;
  std::vector<GuardCase> cases;
  if (judgement.comparisons.empty()) {
    for (int check = 0; check < std::ssize(config_.checks); ++check)
      cases.push_back(make_case(GuardCase::Kind::threshold,
                                {.check = check, .passed = false, .error = HUGE_VAL, .reason = judgement.failure}));
    return cases;
  }
  for (const Comparison &comparison : judgement.comparisons) {
    cases.push_back(make_case(GuardCase::Kind::threshold, comparison));
    if (demands_.max_growth && comparison.passed && comparison.compared > 0)
      cases.push_back(make_case(GuardCase::Kind::growth, growth(comparison)));
  }
  // What is stored has the digits that the program prints by itself.
  if (stored_)
    for (const Comparison &comparison : stored_->compare(baseline_.run(program).files))
      cases.push_back(make_case(GuardCase::Kind::stored_output, comparison));
  return cases;
}

} // namespace mixtune
