#include "tool/measure/profile/gpu_trace.h"

#include "support/files.h"
#include "support/words.h"
#include "tool/build/compiler/compiler.h"

#include <algorithm>
#include <re2/re2.h>
#include <sstream>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view tracer_source =
#include "cuda_trace.inc"
    ;

/// How much longer than a candidate the traced program may run.
constexpr double trace_slack = 4;

/// Toolkits keep CUPTI beside the runtime or under extras/. In neither place does the loader look by itself.
std::vector<std::string> cupti_flags(const CompileCommand &nvcc) {
  std::string top;
  if (!RE2::PartialMatch(run_compiler(nvcc, {"--dryrun", "-E", "-x", "cu", "/dev/null"}).output, R"(#\$ TOP=(.+))",
                         &top))
    return {};
  std::vector<std::string> flags{"-I" + top + "/extras/CUPTI/include"};
  for (const char *folder : {"/extras/CUPTI/lib64", "/lib64", "/lib"})
    flags.insert(flags.end(), {"-L" + top + folder, "-Xlinker", "-rpath=" + top + folder});
  return flags;
}

Captured build_tracer(const Recipe &recipe, const fs::path &tracer) {
  const CompileCommand &user = *std::ranges::find_if(recipe.commands, is_cuda);
  const CompileCommand nvcc{.directory = user.directory, .arguments = {user.arguments.front()}};
  const fs::path source = fs::path(tracer).replace_extension("cpp");
  write_file(source, tracer_source);
  std::vector<std::string> flags = cupti_flags(nvcc);
  flags.insert(flags.end(), {"-shared", "-Xcompiler", "-fPIC", "-cudart", "none", source, "-lcupti", "-o", tracer});
  return run_compiler(nvcc, flags);
}

} // namespace

Tracing trace_original(Workspace &workspace, Baseline &timed) {
  const fs::path tracer = workspace.new_folder("tracer") / "trace.so";
  const Captured built = build_tracer(workspace.builder().recipe(), tracer);
  if (!built.exit.succeeded())
    return {.failure = "the toolkit's CUPTI, which times kernels, cannot be built with:" + excerpt(built.output, 1)};
  const fs::path folder = workspace.new_folder("trace");
  // The tracer flushes as the program ends, which needs the driver to start and stop in its usual order.
  const Run run = timed.run(
      timed.original(), trace_slack,
      {{"CUDA_INJECTION64_PATH", tracer}, {"MIXTUNE_TRACE_DIR", folder}, {std::string(cuda_program_variable), ""}});
  if (!timed.ended_alike(run.exit)) return {.failure = "the traced program " + describe(run.exit)};
  // Ranks run side by side, so the one that keeps its GPU busiest stands for them all.
  Tracing busiest{.failure = "CUPTI recorded no kernel"};
  double most = 0;
  for (const fs::directory_entry &file : fs::directory_iterator(folder)) {
    const std::string text = read_file(file);
    double seconds = 0;
    for (const KernelTrace &kernel : parse_trace(text).kernels) seconds += kernel.seconds;
    if (seconds > most) busiest = {text};
    most = std::max(most, seconds);
  }
  return busiest;
}

GpuTrace parse_trace(const std::string &text) {
  GpuTrace trace;
  std::istringstream in(text);
  in >> trace.transfer_seconds;
  for (KernelTrace each; in >> each.name >> each.launches.count >> each.launches.threads >> each.seconds;)
    trace.kernels.push_back(each);
  return trace;
}

} // namespace mixtune
