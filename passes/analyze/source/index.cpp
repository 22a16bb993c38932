#include "passes/analyze/source/index.h"

#include "support/files.h"

namespace mixtune::analyze {

FileId Index::add_file(const std::filesystem::path &path, const std::function<std::string()> &read) {
  const auto [known, is_new] = files.try_emplace(path.native(), facts.files.size());
  if (!is_new) return known->second;
  const std::string text = read();
  tests_device |= llvm::StringRef(text).contains("__CUDA_ARCH__");
  const std::filesystem::path relative = path.lexically_relative(root);
  const std::filesystem::path own = sources / relative;
  facts.files.push_back({.path = relative.string(),
                         .hash = hash_text(text),
                         .editable = *relative.begin() != ".." && is_regular_file(own) && read_file(own) == text});
  return known->second;
}

} // namespace mixtune::analyze
