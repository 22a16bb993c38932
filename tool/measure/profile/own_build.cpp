#include "tool/measure/profile/own_build.h"

#include "passes/profile/profile.h"
#include "passes/profile/samples.h"
#include "support/files.h"
#include "support/paths.h"
#include "tool/build/compiler/compiler.h"

#include <cmath>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

// In processor time. A short program is run several times.
constexpr double shortest_sampled_seconds = 0.015;
constexpr double seconds_to_sample = 0.3;
constexpr double fewest_samples = 20;

} // namespace

OwnBuild::OwnBuild(Project &project)
    : project_(project), recipe_(project.builder().recipe()), folder_(project.new_folder("own")),
      reports_(recipe_.commands.size()) {}

fs::path OwnBuild::object(std::size_t command) const { return folder_ / fmt::format("{}.o", command); }

void OwnBuild::compile(std::size_t command) {
  const CompileCommand &line = recipe_.commands[command];
  // With link-time optimisation, loops are only vectorised in the link.
  if (const std::optional<std::string> flag = vector_report_flag(compiler_version(line)))
    reports_[command] = run_compiler(line, {*flag, "-fno-lto", "-g1", "-o", object(command)}).output;
}

void OwnBuild::mark_vectorized_loops(Weights &weights) const {
  for (std::size_t i = 0; i < reports_.size(); ++i)
    mark_vectorized(project_.model(), reports_[i], recipe_.commands[i].directory, recipe_.root, weights);
}

void OwnBuild::sample(Baseline &timed, Weights &weights) const {
  const double processor_seconds = timed.runs().back().exit.processor_seconds;
  if (recipe_.linker.empty() || processor_seconds < shortest_sampled_seconds) return;
  const fs::path program = folder_ / "sampled";
  CompileCommand link{.directory = recipe_.link.directory, .arguments = recipe_.linker};
  link.arguments.insert(link.arguments.end(), {"-x", "none", "-o", program, std::string(sampler_link_flag)});
  for (std::size_t i = 0; i < reports_.size(); ++i) link.arguments.push_back(object(i));
  link.arguments.push_back(installation_prefix() / profile_runtime_path);
  if (!recipe_.in_library.empty()) link.arguments.emplace_back("-Wl,--as-needed");
  if (!run_compiler(link, recipe_.link.arguments).exit.succeeded()) return;

  const fs::path written = project_.new_folder("samples");
  const int runs = static_cast<int>(std::ceil(seconds_to_sample / processor_seconds));
  for (int run = 0; run < runs; ++run)
    if (!timed.ended_alike(timed.run(program, 2, {{MIXTUNE_SAMPLES_VARIABLE, written}}).exit)) return;
  const std::vector<mixtune_sample> samples = read_samples(written);
  if (samples.empty()) return;
  write_file(folder_ / "addresses", list_addresses(samples));
  const Captured located = capture({.arguments = {"addr2line", "--addresses", "--inlines", "--exe", program},
                                    .input = folder_ / "addresses",
                                    .limits = {.seconds = 120}});
  std::vector<SampledLine> lines = charge_lines(project_.model(), recipe_.root, samples, located.output);
  double charged = 0;
  for (const SampledLine &line : lines) charged += line.own + line.called;
  if (charged < fewest_samples) return;
  weights.samples = std::move(lines);
  // Threads and ranks share the wall time, and a program that waits takes no samples meanwhile.
  const double busy = std::min(timed.seconds(), processor_seconds);
  weights.seconds_per_sample = busy * runs / static_cast<double>(samples.size());
}

} // namespace mixtune
