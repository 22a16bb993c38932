#include "passes/rewrite/render/definitions.h"

#include "passes/rewrite/source_text.h"

#include <algorithm>
#include <cctype>
#include <re2/re2.h>

namespace mixtune {
namespace {

/// A header and a source file may both need it.
std::string guarded(const Definition &definition) {
  if (definition.may_repeat) return definition.text;
  std::string macro = definition.name;
  std::ranges::transform(macro, macro.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
  std::string text = definition.text;
  if (static const RE2 function("(?m)^static "); definition.may_be_unused)
    RE2::GlobalReplace(&text, function, "#ifdef __GNUC__\n__attribute__((unused))\n#endif\nstatic ");
  return fmt::format("#ifndef {0}\n#define {0}\n{1}#endif\n", macro, text);
}

/// Whether the text ends the #if branch in which it begins.
bool leaves_branch(std::string_view text) {
  static const RE2 directive(R"((?m)^[ \t]*#[ \t]*(if|el|endif))", RE2::Latin1);
  re2::StringPiece rest(text.data(), text.size());
  int depth = 0;
  for (std::string word; RE2::FindAndConsume(&rest, directive, &word);) {
    if (word != "if" && depth == 0) return true;
    depth += (word == "if" ? 1 : 0) - (word == "endif" ? 1 : 0);
  }
  return false;
}

} // namespace

void Definitions::add(const Range &place, Definition definition) { added_.emplace_back(place, std::move(definition)); }

std::vector<TextEdit> Definitions::edits(std::span<const std::string> sources, Wording &wording) const {
  std::vector<std::pair<Range, Definition>> needed = added_;
  std::ranges::stable_sort(needed, {}, [](const auto &each) { return each.first; });
  std::vector<std::pair<Range, Definition>> distinct;
  for (auto &each : needed) {
    const Range &place = each.first;
    const auto serves = [&](const std::pair<Range, Definition> &earlier) {
      return earlier.first.file == place.file && earlier.second.name == each.second.name &&
             !leaves_branch(text_of(sources, {place.file, earlier.first.begin, place.begin}));
    };
    if (const auto known = std::ranges::find_if(distinct, serves); known != distinct.end())
      known->second.may_be_unused &= each.second.may_be_unused;
    else
      distinct.push_back(std::move(each));
  }
  std::vector<TextEdit> edits;
  for (const auto &[place, definition] : distinct) {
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
