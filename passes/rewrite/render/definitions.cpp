#include "passes/rewrite/render/definitions.h"

#include "passes/rewrite/source_text.h"

#include <algorithm>
#include <cctype>

namespace mixtune {
namespace {

/// A header and a source file may both need it.
std::string guarded(const Definition &definition) {
  std::string macro = definition.name;
  std::ranges::transform(macro, macro.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
  return fmt::format("#ifndef {0}\n#define {0}\n{1}#endif\n", macro, definition.text);
}

} // namespace

void Definitions::add(const Range &place, Definition definition) {
  const auto known = std::ranges::find_if(
      added_, [&](const auto &each) { return each.first.file == place.file && each.second.name == definition.name; });
  if (known == added_.end())
    added_.emplace_back(place, std::move(definition));
  else
    known->first = std::min(known->first, place);
}

std::vector<TextEdit> Definitions::edits(std::span<const std::string> sources, Wording &wording) const {
  std::vector<TextEdit> edits;
  for (const auto &[place, definition] : added_) {
    const std::string text = guarded(definition);
    edits.push_back(
        {place,
         with_newlines_of(sources[place.file],
                          (definition.only_tuned ? wording.only_tuned(place.file, text, "\n") : text) + "\n"),
         TextEdit::definition});
  }
  return edits;
}

} // namespace mixtune
