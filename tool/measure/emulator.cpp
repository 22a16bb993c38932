#include "tool/measure/emulator.h"

#include "ga/widen/wide_view.h"
#include "passes/profile/probes.h"
#include "passes/rewrite/moved_places.h"
#include "support/files.h"
#include "support/parallel.h"
#include "tool/measure/gpu.h"
#include "tool/measure/profile/clang_build.h"
#include "tool/measure/profile/probed_build.h"
#include "tool/measure/trial_runner.h"

#include <algorithm>
#include <cmath>

namespace mixtune {
namespace {

constexpr int most_lanes = 8;

/// How much longer than a candidate the emulated program may take with nothing rounded.
constexpr double control_slack = 8;

/// The processors that one run of the original keeps busy.
int processors_used(const Baseline &baseline) {
  const Exit &exit = baseline.runs().front().exit;
  return std::max(1, static_cast<int>(std::ceil((exit.processor_seconds / exit.seconds) - 0.2)));
}

Vector emulated_vector(const Project &project) {
  return widens(project) ? widest_vector(project.model(), project.is_float_build()) : original_vector(project.model());
}

} // namespace

Emulator::Emulator(Project &project, InputSet &inputs, TrialStore &store, Progress &progress, std::string obstacle)
    : project_(project), inputs_(inputs), store_(store), progress_(progress), obstacle_(std::move(obstacle)) {
  if (!uses_cuda(project.builder().recipe()) && obstacle_.empty()) {
    make_plan();
  } else if (widens(project) && obstacle_.empty()) {
    obstacle_ = "probes cannot widen";
  }
  // A launcher may bind its ranks to the same processors every time, and runs on a GPU would share its memory.
  if (const Baseline &timed = inputs.baseline(0); plan_ && timed.input().launcher.empty())
    width_ = std::clamp(project.config().jobs / processors_used(timed), 1, most_lanes);
}

void Emulator::make_plan() {
  const Model &model = project_.model();
  EmulatedVersion version{.vector = emulated_vector(project_),
                          .packs = std::ranges::any_of(project_.config().search.formats, is_packed) ||
                                   (widens(project_) && std::ranges::any_of(original_vector(model), is_packed))};
  const Choice choice = choose_as_emulated(model, version.vector);
  edits_ = project_.edits(choice);
  version.moved_to = MovedPlaces(project_.sources(), rewrite(model, project_.sources(), choice));
  plan_.emplace(model, std::move(version));
}

void Emulator::consider_profile(const Weights &weights) {
  const Model &model = project_.model();
  if (plan_ && !model.frames.empty()) make_plan();
  const auto can_change = [&](const Unit &unit) {
    return widens(project_) ? is_tunable(unit) && unit.original != Format::fp64 : can_narrow(unit);
  };
  for (const RoutineCall &call : model.routine_calls)
    if (obstacle_.empty() && call.order > 0 && weights.nodes[call.node].count > 0 &&
        can_change(model.units[leader(model, model.nodes[call.node].unit)]))
      obstacle_ = fmt::format("the emulator cannot round inside {}", call.library);
}

/// An input with a build of its own would need another emulator, and a neighbour has files of its own.
void Emulator::make_runners() {
  const Config &config = project_.config();
  for (Lane &lane : lanes_)
    for (const int input : inputs_.steering()) {
      if (lane.runners.contains(input)) continue;
      if (input < std::ssize(config.inputs) && !config.inputs[input].build)
        lane.runners.try_emplace(input, config, config.inputs[input], project_.new_folder("emulated"));
      else if (const StretchedInput *stretched = inputs_.stretched(input);
               stretched != nullptr && stretched->make_runner)
        lane.runners.emplace(input, stretched->make_runner(project_.new_folder("emulated")));
    }
}

void Emulator::forget(int input) {
  for (Lane &lane : lanes_) lane.runners.erase(input);
}

std::string Emulator::table_for(const Vector &vector) const {
  const Formats formats = resolve(project_.model(), vector);
  return plan_ ? plan_->table(formats) : probe_table(project_.model(), formats);
}

Built Emulator::build(const std::filesystem::path &folder) {
  if (!plan_) return build_with_probes(project_, Probing::rounds);
  const Recipe &recipe = project_.builder().recipe();
  plan_file_ = folder / "plan";
  write_file(plan_file_, plan_->text(recipe.root));
  return build_with_plugin(project_, recipe, emulation_flags, {{MIXTUNE_PLAN_VARIABLE, plan_file_}}, edits_);
}

void Emulator::prepare() {
  progress_.log("building the emulator");
  const std::filesystem::path folder = project_.new_folder("emulator");
  const Built built = build(folder);
  if (!built.succeeded()) return void(obstacle_ = built.log);
  program_ = built.program;
  for (int lane = 0; lane < width_; ++lane) lanes_.push_back({folder / fmt::format("table-{}", lane)});
  make_runners();

  // The control runs in all lanes, so it also shows whether runs disturb each other.
  const std::string table = table_for(emulated_vector(project_));
  std::vector<StoredTrial> controls(lanes_.size());
  const Stopwatch clock;
  parallel_for(lanes_.size(), lanes_.size(),
               [&](std::size_t i) { controls[i] = run_in(lanes_[i], table, control_slack); });
  slack_ = std::clamp(clock.seconds() / inputs_.baseline(0).seconds(), 1.0, 5 * control_slack);
  for (const StoredTrial &control : controls)
    if (control.trial.status != TrialStatus::passed)
      obstacle_ = fmt::format("with nothing narrowed, the program {} fails: {}",
                              plan_ ? "that Clang builds" : "with probes", control.failure);
}

std::optional<Emulator::Build> Emulator::built() {
  if (plan_ && obstacle_.empty() && program_.empty()) prepare();
  if (!plan_ || !obstacle_.empty()) return std::nullopt;
  return Build{*plan_, plan_file_, program_, slack_};
}

StoredTrial Emulator::run_in(Lane &lane, const std::string &table, double slack) {
  write_file(lane.table, table);
  StoredTrial result{.trial = {.status = TrialStatus::passed}};
  for (auto &[input, runner] : lane.runners) {
    const Judgement judgement =
        inputs_.baseline(input).judge_with(runner, program_, slack, {{MIXTUNE_TABLE_VARIABLE, lane.table}});
    if (!add_judgement(input, judgement, result)) break;
  }
  if (result.trial.status != TrialStatus::passed) require_scratch_space();
  return result;
}

std::vector<StoredTrial> Emulator::run(const std::string &context, std::span<const Vector> vectors) {
  std::vector<StoredTrial> results(vectors.size());
  std::vector<std::string> tables;
  std::vector<std::size_t> missing;
  const std::string frames = project_.model().frames.empty() ? "" : project_.patch(edits_);
  const auto key_of = [&](std::size_t i) { return hash_text(context + "emulated" + frames + tables[i]); };
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    tables.push_back(table_for(vectors[i]));
    if (std::optional<StoredTrial> stored = store_.find(key_of(i)))
      results[i] = std::move(*stored);
    else
      missing.push_back(i);
  }
  if (missing.empty()) return results;

  const Stopwatch clock;
  if (program_.empty()) prepare();
  if (obstacle_.empty()) {
    make_runners();
    parallel_for(missing.size(), missing.size(),
                 [&](std::size_t m) { results[missing[m]] = run_in(lanes_[m], tables[missing[m]], slack_); });
  }
  seconds_ += clock.seconds();
  if (!obstacle_.empty()) return {};
  for (const std::size_t i : missing) store_.save(key_of(i), results[i]);
  return results;
}

} // namespace mixtune
