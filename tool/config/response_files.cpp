#include "tool/config/response_files.h"

#include "support/error.h"
#include "support/files.h"
#include "support/words.h"

namespace mixtune {
namespace {

constexpr int deepest_response_file = 32;

void expand_into(std::vector<std::string> &expanded, std::span<const std::string> words,
                 const std::filesystem::path &directory, int depth) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    const bool by_option = is_one_of(words[i], {"--options-file", "-optf"}) && i + 1 < words.size();
    const std::string name = by_option ? words[i + 1] : words[i].starts_with('@') ? words[i].substr(1) : "";
    if (!std::filesystem::is_regular_file(directory / name)) {
      expanded.push_back(words[i]);
      continue;
    }
    if (depth == deepest_response_file) throw Error(Status::usage, "this file of flags includes itself", name);
    expand_into(expanded, split_words(read_file(directory / name)), directory, depth + 1);
    if (by_option) ++i;
  }
}

} // namespace

std::vector<std::string> expand_response_files(std::span<const std::string> words,
                                               const std::filesystem::path &directory) {
  std::vector<std::string> expanded;
  expand_into(expanded, words, directory, 0);
  return expanded;
}

} // namespace mixtune
