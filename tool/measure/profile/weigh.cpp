#include "tool/measure/profile/weigh.h"

#include "passes/dataflow/frames/frames.h"
#include "passes/profile/probes.h"
#include "passes/profile/profile.h"
#include "support/error.h"
#include "support/parallel.h"
#include "tool/build/analyzer.h"
#include "tool/measure/gpu.h"
#include "tool/measure/profile/clang_build.h"
#include "tool/measure/profile/gpu_trace.h"
#include "tool/measure/profile/own_build.h"
#include "tool/measure/profile/probed_build.h"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <sys/personality.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// How much longer than a candidate the profiled program may run.
constexpr double profile_slack = 10;
constexpr double probe_slack = 20;

Weighing profile(Project &project, const Model &model, const Recipe &recipe, Baseline &timed) {
  const auto fall_back = [&](const std::string &why) { return Weighing{static_weights(model), why}; };
  const Built built = build_with_plugin(project, recipe, profile_flags);
  if (!built.succeeded()) return fall_back(built.log);

  const fs::path counts = project.new_folder("counts");
  // Footprints are measured from addresses, so a seed gives the same search only if those are not randomised.
  const int usual = personality(ADDR_NO_RANDOMIZE);
  const Run run = timed.run(built.program, profile_slack, {{std::string(profile_variable), counts}});
  if (usual != -1) personality(usual);
  if (!timed.ended_alike(run.exit)) return fall_back("the profiled program " + describe(run.exit));
  std::optional<Weights> weights = read_profile(model, counts, recipe.root);
  return weights ? Weighing{std::move(*weights)} : fall_back("the profiled program wrote no profile");
}

/// The lists as they lie in memory. They are only read back by a resumed search on the same kind of machine.
std::string to_bytes(const Weights &weights) {
  const auto bytes = [](const auto &list) {
    return std::string(reinterpret_cast<const char *>(list.data()), std::span(list).size_bytes());
  };
  return bytes(weights.nodes) + bytes(weights.loops) + bytes(std::span(&weights.seconds_per_sample, 1)) +
         bytes(weights.samples);
}

std::optional<Weights> from_bytes(const Model &model, const std::string &bytes) {
  Weights weights = static_weights(model);
  std::span<const char> rest = bytes;
  const auto take = [&](auto list) {
    if (rest.size() < list.size_bytes()) return false;
    if (!list.empty()) std::memcpy(list.data(), rest.data(), list.size_bytes());
    rest = rest.subspan(list.size_bytes());
    return true;
  };
  if (!take(std::span(weights.nodes)) || !take(std::span(weights.loops)) ||
      !take(std::span(&weights.seconds_per_sample, 1)))
    return std::nullopt;
  weights.samples.resize(rest.size() / sizeof(SampledLine));
  if (!take(std::span(weights.samples)) || !rest.empty()) return std::nullopt;
  weights.profiled = true;
  return weights;
}

/// Gives a clause that says why the weights have stayed as they were, or else nothing.
std::string probe(Project &project, Baseline &input, Weights &weights) {
  const Built built = build_with_probes(project, Probing::records);
  if (!built.succeeded()) return built.log;
  const fs::path records = project.new_folder("probes");
  const Run run = input.run(built.program, probe_slack, {{std::string(profile_variable), records}});
  if (!input.ended_alike(run.exit)) return "the program with probes " + describe(run.exit);
  return read_probes(project.model(), records, weights);
}

Weighing trace(Project &project, Baseline &timed, TrialStore &store, const std::string &search) {
  const std::optional<std::string> stored = store.profile_of_search(search);
  const Tracing tracing = stored ? Tracing{*stored} : trace_original(project, timed);
  if (!tracing.failure.empty()) return {static_weights(project.model()), tracing.failure};
  store.save_profile(search, tracing.text);
  const GpuTrace parsed = parse_trace(tracing.text);
  std::optional<Weights> weights = gpu_weights(project.model(), parsed);
  if (!weights) return {static_weights(project.model()), "the kernels that ran are not in the sources"};
  return {.weights = std::move(*weights), .trace = parsed};
}

Weighing trace_and_probe(Project &project, Baseline &timed, TrialStore &store, const std::string &search) {
  Weighing weighing = trace(project, timed, store, search);
  const std::optional<std::string> bytes = store.profile_of_search(search + TrialStore::probes_suffix);
  if (std::optional<Weights> stored = bytes ? from_bytes(project.model(), *bytes) : std::nullopt) {
    weighing.weights.nodes = std::move(stored->nodes);
    weighing.weights.loops = std::move(stored->loops);
    return weighing;
  }
  weighing.unprobed = probe(project, timed, weighing.weights);
  if (weighing.unprobed.empty()) store.save_profile(search + TrialStore::probes_suffix, to_bytes(weighing.weights));
  return weighing;
}

} // namespace

Weighing weigh(Project &project, Baseline &timed, TrialStore &store, const std::string &search, bool samples) {
  const Recipe &recipe = project.builder().recipe();
  if (uses_cuda(recipe)) return trace_and_probe(project, timed, store, search);
  if (const std::optional<std::string> bytes = store.profile_of_search(search))
    if (std::optional<Weights> weights = from_bytes(project.model(), *bytes)) return {std::move(*weights)};
  Weighing weighing;
  OwnBuild own(project);
  // The profile only counts, so it can run beside the compilers.
  parallel_for(1 + recipe.commands.size(), project.config().jobs, [&](std::size_t job) {
    if (job == 0)
      weighing = profile(project, project.model(), recipe, timed);
    else
      own.compile(job - 1);
  });
  own.mark_vectorized_loops(weighing.weights);
  if (samples && weighing.weights.profiled) own.sample(timed, weighing.weights);
  if (weighing.weights.profiled) store.save_profile(search, to_bytes(weighing.weights));
  return weighing;
}

std::optional<Weights> weigh_again(Project &project, Baseline &input, const Weights &original) {
  const Recipe &recipe = project.builder().recipe();
  if (uses_cuda(recipe)) {
    Weights weights = original;
    return probe(project, input, weights).empty() ? std::optional(std::move(weights)) : std::nullopt;
  }
  Weighing weighing = profile(project, project.model(), recipe, input);
  shift_weights(project.model(), weighing.weights);
  return weighing.weights.profiled ? std::optional(std::move(weighing.weights)) : std::nullopt;
}

PatchedProfile profile_clean_copy(Project &project, Baseline &timed) {
  const Recipe recipe = project.builder().clean_recipe();
  try {
    Model model = run_analyzer(recipe, recipe.root, project.config().libraries, {}, nullptr, project.config().jobs);
    Weighing weighing = profile(project, model, recipe, timed);
    return {std::move(model), std::move(weighing.weights), weighing.fallback};
  } catch (const Error &error) {
    return {.failure = error.what()};
  }
}

} // namespace mixtune
