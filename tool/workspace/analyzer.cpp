#include "tool/workspace/analyzer.h"

#include "passes/model/error.h"
#include "passes/model/files.h"
#include "passes/model/json.h"
#include "tool/config/libraries.h"
#include "tool/system/clang.h"
#include "tool/system/paths.h"
#include "tool/system/scratch.h"
#include "tool/system/words.h"
#include "tool/workspace/compiler.h"

namespace mixtune {

Model run_analyzer(const Recipe &recipe, const std::filesystem::path &sources, std::vector<Library> libraries,
                   const Outside &outside, std::string *warnings) {
  const std::filesystem::path analyzer = installation_prefix() / "bin/mixtune-analyze";
  if (!std::filesystem::exists(analyzer))
    throw Error(Status::usage, "this mixtune was built without its analyzer", {},
                "run 'mixtune analyze --json' on a machine with Clang, and give the result to --model");
  AnalysisRequest request{.root = recipe.root, .sources = sources, .commands = recipe.commands};
  request.clang = find_clang().program;
  request.clang_resources = find_clang().resources;
  request.interface_files = outside.files;
  request.outside_symbols = outside.symbols;
  request.libraries = std::move(libraries);
  request.libraries.insert(request.libraries.end(), shipped_libraries().begin(), shipped_libraries().end());
  for (CompileCommand &command : request.commands) command.arguments.push_back("-I" + tuning_include_folder().string());
  const Scratch scratch;
  const std::filesystem::path file = scratch.path() / "request.json";
  write_file(file, to_json(request));

  const Captured run =
      capture({.arguments = {analyzer, file}, .environment = build_environment(), .confined = Confined::watched});
  if (warnings != nullptr) *warnings = run.errors;
  if (run.exit.succeeded()) return parse_model(run.output, "the analyzer's output");
  require_scratch_space(run.errors);
  const bool refused = run.exit.ending == Ending::exited;
  throw Error(Status::original_failed,
              (refused ? "Clang cannot parse the program:" : "the analyzer " + describe(run.exit) + ":") +
                  excerpt(relocate(run.errors, recipe.root, sources), 20),
              {}, refused ? "mixtune reads the sources with Clang, whichever compiler builds them" : "");
}

} // namespace mixtune
