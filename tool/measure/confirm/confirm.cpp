#include "tool/measure/confirm/confirm.h"

#include "passes/model/stored/sources.h"
#include "passes/rewrite/merged_switch.h"
#include "support/error.h"
#include "support/files.h"
#include "support/words.h"
#include "tool/measure/confirm/sanitizer_gate.h"
#include "tool/measure/objectives.h"
#include "tool/measure/timing/conditions.h"

#include <algorithm>
#include <fmt/format.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

void apply_patch(const fs::path &patch, const fs::path &folder) {
  // The scratch folder may lie inside some repository, whose settings must play no part.
  const Captured applied = capture({.arguments = {"git", "apply", "--whitespace=nowarn", patch},
                                    .directory = folder,
                                    .environment = {{"GIT_DIR", "/dev/null"}, {"GIT_CONFIG_GLOBAL", "/dev/null"}}},
                                   true);
  if (!applied.exit.succeeded())
    throw Error(Status::usage, "the patch could not be applied to a clean copy:" + excerpt(applied.output), {},
                "mixtune needs git, and the sources must not change while it runs");
}

/// Applies the finalist's patch to a copy of Config::root.
std::function<void(const fs::path &)> patcher(Workspace &workspace, const Confirmation &confirmation) {
  if (confirmation.patch.empty()) return [](const fs::path &) {};
  const fs::path file = workspace.new_folder("patch") / "tuned.patch";
  write_file(file, confirmation.patch);
  return [file, folder = confirmation.patch_folder.lexically_relative(workspace.config().root),
          header = confirmation.opt_in_header, files = confirmation.files,
          own = workspace.config().root](const fs::path &root) {
    // The copy has what the build needs, and the patch also changes the files of other configurations.
    for (const std::string &path : files)
      if (fs::exists(own / path) && !fs::exists(root / path)) {
        fs::create_directories((root / path).parent_path());
        write_file(root / path, read_file(own / path));
      }
    apply_patch(file, root / folder);
    if (!header.empty()) write_file(root / header, with_macro_defined(read_file(root / header), opt_in_macro));
  };
}

void check_inputs(InputSet &inputs, Confirmation &confirmation) {
  for (int input = 0; input < inputs.size(); ++input) {
    if (!confirmation.failures.empty() && !inputs.has_baseline(input)) continue;
    const Judgement judgement =
        inputs.baseline(input).scrutinize(confirmation.program, {SeedPurpose::confirmation, confirmation.patch});
    for (const Comparison &comparison : judgement.comparisons)
      confirmation.checks.push_back({.input = input, .holdout = inputs.is_held_out(input), .comparison = comparison});
    if (confirmation.unseen.source.empty()) confirmation.unseen = judgement.unseen;
    if (judgement.passed()) continue;
    confirmation.failures.emplace(input, judgement);
    confirmation.refusal = fmt::format("the best candidate fails on input {} ({}): {}", input,
                                       inputs.summaries()[input].description, judgement.failure);
  }
}

/// The control. It takes the first of the search's lanes, which is free by now, and so only has to undo a candidate.
fs::path build_original_again(Workspace &workspace) {
  const Built built = workspace.default_build().builder().build(0, {});
  if (!built.succeeded())
    throw Error(Status::original_failed, "the original program does not build a second time:" + excerpt(built.log),
                workspace.config().build.place);
  return built.program;
}

/// Why an interval does not show a gain, as a clause.
std::string why_no_gain(const Speedup &speedup, double min_gain) {
  const auto &[median, low, high] = speedup.interval;
  const TimingConditions &conditions = speedup.conditions;
  std::string figures = fmt::format("the best candidate measured {:.2f}x ({:.2f}x to {:.2f}x over {} pairs of "
                                    "runs), and the low end must pass {:.2f}x",
                                    median, low, high, speedup.pairs, min_gain);
  if (conditions.widened_for_load > 1 && high > min_gain)
    return fmt::format("no gain could be confirmed, because the machine was busy: {}; {}; tune again when it is quiet",
                       describe_load(conditions), figures);
  if (low * conditions.widened_for_control > min_gain)
    return fmt::format("no gain could be confirmed, because {}; {}", describe_control(conditions), figures);
  return figures;
}

void check_speed(Workspace &workspace, InputSet &inputs, Confirmation &confirmation) {
  const Config &config = workspace.config();
  Baseline &baseline = inputs.baseline(inputs.confirming());
  const Timer timer(config, baseline);
  const bool for_memory = config.search.objective == ObjectiveKind::memory;
  const double min_gain = for_memory ? 1 / config.search.max_slowdown : config.search.min_gain;
  confirmation.speedup =
      measure_speedup(baseline, timer, {inputs.original(), build_original_again(workspace), confirmation.program},
                      {.min_gain = config.search.widen ? 0 : min_gain, .earlier_tries = confirmation.earlier_tries});
  if (!confirmation.speedup) {
    confirmation.refusal = "a run failed while the best candidate was being timed";
    return;
  }
  confirmation.timer = confirmation.speedup->timer_distrusted ? "whole run" : timer.name();
  if (for_memory)
    check_memory(config.search, baseline, inputs.original(), confirmation);
  else if (confirmation.speedup->interval.low <= min_gain && !config.search.widen)
    confirmation.refusal = why_no_gain(*confirmation.speedup, min_gain);
}

} // namespace

Confirmation prepare_finalist(Project &project, const Vector &vector) {
  const Edits edits = project.final_edits(vector);
  Confirmation confirmation{
      .vector = vector, .patch = project.patch(edits), .patch_folder = project.patch_folder(edits)};
  const bool opts_in = needs_opt_in(project.model(), vector);
  for (const auto &[path, text] : edits) {
    confirmation.files.push_back(path);
    if (opts_in && is_opt_in_header(path)) confirmation.opt_in_header = path;
  }
  // Refuses sources that have changed during the search.
  read_sources(project.model(), project.config().root);
  if (edits.empty() && !project.is_float_build())
    confirmation.refusal = "the best candidate changes no text";
  else
    build_finalist(project, confirmation);
  return confirmation;
}

bool build_finalist(Workspace &workspace, Confirmation &confirmation) {
  const Built built = workspace.builder().build_clean(patcher(workspace, confirmation));
  confirmation.program = built.program;
  if (built.succeeded()) return true;
  require_scratch_space(built.log);
  confirmation.refusal = "the best candidate's patch does not build on a clean copy:" + excerpt(built.log, 1);
  return false;
}

void examine_finalist(Workspace &workspace, InputSet &inputs, Confirmation &confirmation) {
  const Config &config = workspace.config();
  check_inputs(inputs, confirmation);
  if (confirmation.failures.empty() && config.search.objective != ObjectiveKind::model)
    check_speed(workspace, inputs, confirmation);
  if (!confirmation.speedup) require_scratch_space();
  if (confirmation.refusal.empty()) check_under_sanitizers(workspace, inputs.baseline(0), confirmation);
}

void test_finalist(Workspace &workspace, Confirmation &confirmation) {
  if (!confirmation.refusal.empty()) return;
  const std::string failure = workspace.test_failure(patcher(workspace, confirmation));
  if (failure.empty()) return;
  confirmation.unsafe = true;
  confirmation.refusal = "the project's tests fail with the patch: " + failure;
}

} // namespace mixtune
