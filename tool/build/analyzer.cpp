#include "tool/build/analyzer.h"

#include "passes/model/stored/json.h"
#include "support/error.h"
#include "support/files.h"
#include "support/paths.h"
#include "support/process/scratch.h"
#include "support/words.h"
#include "tool/build/analyzer_watch.h"
#include "tool/build/compiler/clang.h"
#include "tool/build/compiler/compiler.h"
#include "tool/config/libraries.h"

#include <algorithm>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

fs::path analyzer_program() { return installation_prefix() / "bin/mixtune-analyze"; }

/// A source with large C++ headers takes most of this, when it is parsed both before and after a patch.
constexpr std::uint64_t memory_for_each_job = std::uint64_t{2} << 30;

void add_own_headers(std::vector<CompileCommand> &commands) {
  for (CompileCommand &command : commands) command.arguments.push_back("-I" + tuning_include_folder().string());
}

AnalysisRequest request_for(const Recipe &recipe, const fs::path &sources, int jobs) {
  if (!fs::exists(analyzer_program()))
    throw Error(Status::usage, "this mixtune was built without its analyzer", {},
                "run 'mixtune analyze --json' on a machine with Clang, and give the result to --model");
  AnalysisRequest request{.root = recipe.root, .sources = sources, .commands = recipe.commands};
  request.clang = find_clang().program;
  request.clang_resources = find_clang().resources;
  request.jobs = std::clamp<std::uint64_t>(analyzer_memory_limit() / memory_for_each_job, 1, std::max(jobs, 1));
  add_own_headers(request.commands);
  return request;
}

/// What the analyzer prints. Each of `more_files` is the content of a further argument.
std::string ask_analyzer(const AnalysisRequest &request, std::vector<std::string> more_files, std::string *warnings) {
  const Scratch scratch;
  more_files.insert(more_files.begin(), to_json(request));
  std::vector<std::string> arguments{analyzer_program()};
  for (const std::string &content : more_files) {
    const fs::path file = scratch.path() / ("request-" + std::to_string(arguments.size()));
    write_file(file, content);
    arguments.push_back(file);
  }
  Command command{.arguments = arguments, .environment = build_environment(), .confined = Confined::watched};
  const AnalyzerWatch watch(scratch.path(), command);
  Captured run = capture(command);
  watch.require_memory_sufficed(run.exit);
  if (warnings != nullptr) *warnings = run.errors;
  if (run.exit.succeeded()) return std::move(run.output);
  require_scratch_space(run.errors);
  const bool refused = run.exit.ending == Ending::exited;
  throw Error(Status::original_failed,
              (refused ? "Clang cannot parse the program:" : "the analyzer " + describe(run.exit) + ":") +
                  excerpt(relocate(run.errors, request.root, request.sources), 20),
              {}, refused ? "mixtune reads the sources with Clang, whichever compiler builds them" : "");
}

} // namespace

Model run_analyzer(const Recipe &recipe, const fs::path &sources, std::vector<Library> libraries,
                   const Outside &outside, std::string *warnings, int jobs) {
  AnalysisRequest request = request_for(recipe, sources, jobs);
  request.others = outside.others;
  if (request.others)
    for (Configuration &named : request.others->named) add_own_headers(named.commands);
  request.interface_files = outside.files;
  request.outside_symbols = outside.symbols;
  request.libraries = std::move(libraries);
  request.libraries.insert(request.libraries.end(), shipped_libraries().begin(), shipped_libraries().end());
  return parse_model(ask_analyzer(request, {}, warnings), "the analyzer's output");
}

std::vector<PatchFault> run_validator(const Recipe &recipe, const fs::path &sources, const DeclaredPatch &patch,
                                      std::vector<Configuration> configurations, int jobs) {
  AnalysisRequest request = request_for(recipe, sources, jobs);
  request.configurations = std::move(configurations);
  for (Configuration &configuration : request.configurations) add_own_headers(configuration.commands);
  return decode_faults(ask_analyzer(request, {encode(patch)}, nullptr));
}

} // namespace mixtune
