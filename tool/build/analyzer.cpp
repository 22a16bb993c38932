#include "tool/build/analyzer.h"

#include "passes/model/stored/json.h"
#include "support/error.h"
#include "support/files.h"
#include "support/paths.h"
#include "support/process/scratch.h"
#include "support/words.h"
#include "tool/build/compiler/clang.h"
#include "tool/build/compiler/compiler.h"
#include "tool/config/libraries.h"

namespace mixtune {
namespace {

namespace fs = std::filesystem;

fs::path analyzer_program() { return installation_prefix() / "bin/mixtune-analyze"; }

AnalysisRequest request_for(const Recipe &recipe, const fs::path &sources) {
  if (!fs::exists(analyzer_program()))
    throw Error(Status::usage, "this mixtune was built without its analyzer", {},
                "run 'mixtune analyze --json' on a machine with Clang, and give the result to --model");
  AnalysisRequest request{.root = recipe.root, .sources = sources, .commands = recipe.commands};
  request.clang = find_clang().program;
  request.clang_resources = find_clang().resources;
  for (CompileCommand &command : request.commands) command.arguments.push_back("-I" + tuning_include_folder().string());
  return request;
}

/// What the analyzer prints. Each of `more_files` is the content of a further argument.
std::string ask_analyzer(const AnalysisRequest &request, std::vector<std::string> more_files, std::string *warnings,
                         const BuildCache &cache = {}, const fs::path &tree = {}) {
  const Scratch scratch;
  more_files.insert(more_files.begin(), to_json(request));
  std::vector<std::string> arguments{analyzer_program()};
  for (const std::string &content : more_files) {
    const fs::path file = scratch.path() / ("request-" + std::to_string(arguments.size()));
    write_file(file, content);
    arguments.push_back(file);
  }
  Captured run = cache.run({.arguments = arguments, .environment = build_environment(), .confined = Confined::watched},
                           scratch.path(), tree);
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
                   const Outside &outside, std::string *warnings) {
  AnalysisRequest request = request_for(recipe, sources);
  request.interface_files = outside.files;
  request.outside_symbols = outside.symbols;
  request.libraries = std::move(libraries);
  request.libraries.insert(request.libraries.end(), shipped_libraries().begin(), shipped_libraries().end());
  return parse_model(ask_analyzer(request, {}, warnings, recipe.cache, recipe.tree), "the analyzer's output");
}

std::vector<PatchFault> run_validator(const Recipe &recipe, const fs::path &sources, const DeclaredPatch &patch) {
  return decode_faults(ask_analyzer(request_for(recipe, sources), {encode(patch)}, nullptr));
}

} // namespace mixtune
