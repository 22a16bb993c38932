#include "tool/tune/weigh.h"

#include "passes/model/error.h"
#include "passes/profile/profile.h"
#include "tool/system/parallel.h"
#include "tool/system/paths.h"
#include "tool/system/words.h"
#include "tool/tune/gpu.h"
#include "tool/tune/gpu_trace.h"
#include "tool/workspace/analyzer.h"
#include "tool/workspace/compiler.h"

#include <algorithm>
#include <cstring>
#include <fmt/core.h>
#include <sys/personality.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// The plugin only loads into the Clang that it was built for.
constexpr const char *clang = MIXTUNE_CLANG;

/// How much longer than a candidate the profiled program may run.
constexpr double profile_slack = 10;

fs::path object_path(const fs::path &folder, std::size_t command) { return folder / fmt::format("{}.o", command); }

Captured compile_profiled(const CompileCommand &command, const fs::path &object) {
  CompileCommand profiled{.directory = command.directory, .arguments = clang_flags(command)};
  profiled.arguments.insert(profiled.arguments.begin(), clang);
  std::vector<std::string> more = profile_flags(installation_prefix() / profile_plugin_path);
  more.insert(more.end(), {"-fPIC", "-c", command.file, "-o", object});
  return run_compiler(profiled, more);
}

Captured link_profiled(const Recipe &recipe, const fs::path &folder) {
  CompileCommand link{.directory = folder, .arguments = {clang, "--driver-mode=g++", "-pthread", "-o", "profiled"}};
  for (std::size_t i = 0; i < recipe.commands.size(); ++i) {
    link.arguments.push_back(object_path(folder, i));
    for (const std::string &flag : clang_flags(recipe.commands[i]))
      if (flag == "-fopenmp" || flag == "-ffast-math" || flag.starts_with("-mcmodel")) link.arguments.push_back(flag);
  }
  link.arguments.push_back(installation_prefix() / profile_runtime_path);
  return run_compiler(link, recipe.link.arguments);
}

std::string vector_report(const CompileCommand &command) {
  const std::optional<std::string> flag = vector_report_flag(compiler_version(command));
  // With link-time optimisation, loops are only vectorised in the link.
  return flag ? run_compiler(command, {*flag, "-fno-lto", "-o", "/dev/null"}).output : "";
}

Weighing profile(Project &project, const Model &model, const Recipe &recipe, Baseline &timed) {
  const auto fall_back = [&](const std::string &why) { return Weighing{static_weights(model), why}; };
  if (!fs::exists(installation_prefix() / profile_plugin_path))
    return fall_back("this mixtune was built without its profiler");
  const fs::path folder = project.new_folder("profile");
  std::vector<Captured> compiled(recipe.commands.size());
  parallel_for(compiled.size(), project.config().jobs,
               [&](std::size_t i) { compiled[i] = compile_profiled(recipe.commands[i], object_path(folder, i)); });
  const auto failed = std::ranges::find_if(compiled, [](const Captured &each) { return !each.exit.succeeded(); });
  if (failed != compiled.end()) return fall_back("Clang cannot build the program:" + excerpt(failed->output, 1));
  const Captured linked = link_profiled(recipe, folder);
  if (!linked.exit.succeeded()) return fall_back("Clang cannot link the program:" + excerpt(linked.output, 1));

  const fs::path counts = project.new_folder("counts");
  // Footprints are measured from addresses, so a seed gives the same search only if those are not randomised.
  const int usual = personality(ADDR_NO_RANDOMIZE);
  const Run run = timed.run(folder / "profiled", profile_slack, {{std::string(profile_variable), counts}});
  if (usual != -1) personality(usual);
  if (!timed.ended_alike(run.exit)) return fall_back("the profiled program " + describe(run.exit));
  std::optional<Weights> weights = read_profile(model, counts, recipe.root);
  return weights ? Weighing{std::move(*weights)} : fall_back("the profiled program wrote no profile");
}

double arithmetic_done(const Model &model, const Weights &weights) {
  double count = 0;
  for (std::size_t n = 0; n < model.nodes.size(); ++n)
    if (model.nodes[n].op >= Op::add && model.nodes[n].op <= Op::math) count += weights.nodes[n].count;
  return count;
}

/// The lists as they lie in memory. They are only read back by a resumed search on the same kind of machine.
std::string to_bytes(const Weights &weights) {
  const auto bytes = [](const auto &list) {
    return std::string(reinterpret_cast<const char *>(list.data()), std::span(list).size_bytes());
  };
  return bytes(weights.nodes) + bytes(weights.loops);
}

std::optional<Weights> from_bytes(const Model &model, const std::string &bytes) {
  Weights weights = static_weights(model);
  const std::size_t node_bytes = std::span(weights.nodes).size_bytes();
  if (bytes.size() != node_bytes + std::span(weights.loops).size_bytes()) return std::nullopt;
  std::memcpy(weights.nodes.data(), bytes.data(), node_bytes);
  std::memcpy(weights.loops.data(), bytes.data() + node_bytes, bytes.size() - node_bytes);
  weights.profiled = true;
  return weights;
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

} // namespace

Weighing weigh(Project &project, Baseline &timed, TrialStore &store, const std::string &search) {
  const Recipe &recipe = project.builder().recipe();
  if (uses_cuda(recipe)) return trace(project, timed, store, search);
  if (const std::optional<std::string> bytes = store.profile_of_search(search))
    if (std::optional<Weights> weights = from_bytes(project.model(), *bytes)) return {std::move(*weights)};
  Weighing weighing;
  std::vector<std::string> reports(recipe.commands.size());
  // The profile only counts, so it can run beside the compilers.
  parallel_for(1 + reports.size(), project.config().jobs, [&](std::size_t job) {
    if (job == 0)
      weighing = profile(project, project.model(), recipe, timed);
    else
      reports[job - 1] = vector_report(recipe.commands[job - 1]);
  });
  for (std::size_t i = 0; i < reports.size(); ++i)
    mark_vectorized(project.model(), reports[i], recipe.commands[i].directory, recipe.root, weighing.weights);
  if (weighing.weights.profiled) store.save_profile(search, to_bytes(weighing.weights));
  return weighing;
}

std::optional<Weights> weigh_again(Project &project, Baseline &input) {
  const Recipe &recipe = project.builder().recipe();
  if (uses_cuda(recipe)) return std::nullopt;
  Weighing weighing = profile(project, project.model(), recipe, input);
  return weighing.weights.profiled ? std::optional(std::move(weighing.weights)) : std::nullopt;
}

RelativeWork relative_work(Project &project, Baseline &timed, const Weights &original) {
  const double before = arithmetic_done(project.model(), original);
  if (before == 0) return {.failure = "the original's profile has no arithmetic"};
  const Recipe recipe = project.builder().clean_recipe();
  try {
    const Model model = run_analyzer(recipe, recipe.root);
    const Weighing after = profile(project, model, recipe, timed);
    if (!after.weights.profiled) return {.failure = after.fallback};
    return {.ratio = arithmetic_done(model, after.weights) / before};
  } catch (const Error &error) {
    return {.failure = error.what()};
  }
}

} // namespace mixtune
