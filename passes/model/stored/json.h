// The JSON forms of a model and of a request to the analyzer.
#pragma once

#include "passes/model/library.h"
#include "passes/model/model.h"

namespace mixtune {

/// Something that code outside the analysed program can see, so that its types must stay.
struct SeenOutside {
  std::string name;
  std::string reason; ///< As a pin's.
  PinKind kind = PinKind::interface;
};

/// What `mixtune-analyze REQUEST_FILE` reads. It prints the model and exits 0, or prints Clang's diagnostics on
/// standard error and exits 3.
struct AnalysisRequest {
  std::string root;    ///< The tree that the commands compile, which may be a built copy of the user's.
  std::string sources; ///< The user's own tree. A file is editable only if it is there too, with the same bytes.
  std::string clang;   ///< The program of the Clang that the analyzer links.
  std::string clang_resources;
  std::vector<CompileCommand> commands;
  std::vector<SeenOutside> interface_files;  ///< By their paths from the root.
  std::vector<SeenOutside> outside_symbols;  ///< By their names to the linker.
  std::vector<Library> libraries;            ///< Where two describe one routine, the first counts.
  std::optional<OtherConfigurations> others; ///< Unset if the model need only hold for `commands`.
  std::vector<Configuration> configurations; ///< For the validator: those of the model that it is to check.
  unsigned jobs = 1;                         ///< How many sources may be parsed at once.
};

/// Names a file to which the analyzer adds a line for each step that it begins.
constexpr const char *analyzer_progress_variable = "MIXTUNE_ANALYZER_PROGRESS";

std::string to_json(const Model &model);
std::string to_json(const AnalysisRequest &request);

/// Reads a model of any released format, and verifies it. `origin` names the text in errors. Keys that are not the
/// model's are ignored.
Model parse_model(std::string_view text, const std::string &origin);

/// The same for some of a model's lists, whose ids may point at what was left out.
Model parse_model_excerpt(std::string_view text, const std::string &origin);

AnalysisRequest parse_request(std::string_view text, const std::string &origin);

} // namespace mixtune
