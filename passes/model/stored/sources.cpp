#include "passes/model/stored/sources.h"

#include "passes/model/stored/verify.h"
#include "support/error.h"
#include "support/files.h"

namespace mixtune {

std::vector<std::string> read_sources(const Model &model, const std::filesystem::path &root) {
  std::vector<std::string> sources;
  for (const SourceFile &file : model.files) {
    sources.push_back(file.editable ? read_file(root / file.path) : "");
    if (file.editable && hash_text(sources.back()) != file.hash)
      throw Error(Status::usage, "has changed since the model was made", file.path,
                  "make the model again with 'mixtune analyze --json'");
  }
  verify_text(model, sources);
  return sources;
}

} // namespace mixtune
