#include "passes/rewrite/plan/shared_types.h"

#include "passes/rewrite/source_text.h"
#include "passes/rewrite/words.h"

#include <algorithm>
#include <re2/re2.h>
#include <set>

namespace mixtune {
namespace {

/// C takes no typedef in `float complex`.
bool is_beside_complex(std::string_view source, const Range &type) {
  static const RE2 after(R"(^\s*(?:const\s+)?_*[cC]omplex)");
  const std::size_t before = source.substr(0, type.begin).find_last_not_of(" \t") + 1;
  return RE2::PartialMatch(source.substr(type.end, 40), after) || word_before(source, before).ends_with("omplex");
}

/// After the opening comments and the header's own guard.
int top_of_header(std::string_view source) {
  static const RE2 opening(R"(^(?:\xEF\xBB\xBF)?(?:(?:[ \t\r]*(?://[^\n]*|/\*(?s:.*?)\*/))*[ \t\r]*\n)*)", RE2::Latin1);
  static const RE2 guard(
      R"(^[ \t]*#[ \t]*(?:pragma once|if[^\n]*\n\s*#[ \t]*define[ \t]+\w+(?:[ \t]+1)?)[ \t\r]*\n(?:[ \t\r]*\n)?)",
      RE2::Latin1);
  re2::StringPiece rest(source.data(), source.size());
  RE2::Consume(&rest, opening);
  // An #if that ends at once is no guard.
  if (re2::StringPiece inside = rest;
      RE2::Consume(&inside, guard) && !RE2::PartialMatch(inside, R"(^\s*#\s*(?:endif|else))"))
    rest = inside;
  return static_cast<int>(source.size() - rest.size());
}

} // namespace

void name_shared_types(const Model &model, std::span<const std::string> sources, Plan &plan) {
  if (std::ranges::none_of(model.files, &SourceFile::shared) ||
      (has_word(sources, shared_type) && !has_word(sources, shared_type_guard)))
    return;
  std::set<Range> definitions;
  for (const Site &site : model.sites)
    if (std::holds_alternative<AliasId>(site.subject) && id_in<AliasId>(site.subject) != site.alias())
      definitions.insert(site.range);
  const auto widens = [](const PlanEntry &entry) {
    const auto *edit = std::get_if<Edit>(&entry);
    const auto *type = edit == nullptr ? nullptr : std::get_if<edit::Retype>(&edit->form);
    return type != nullptr && type->format == Format::fp64;
  };
  // The name that a merged patch gave may no longer stand for float.
  if (has_word(sources, shared_type_guard) && std::ranges::any_of(plan, widens)) return;

  std::set<FileId> files;
  const auto rename = [&](const Range &range, edit::Retype &type) {
    if (!model.files[range.file].shared || type.format != Format::fp32 || type.names_twin ||
        definitions.contains(range) || find_word(type.type.fp32, "float") == npos ||
        type.type.fp32.find("_Complex") != npos || is_beside_complex(sources[range.file], range))
      return;
    type.type.fp32 = replace_words(type.type.fp32, "float", shared_type);
    files.insert(range.file);
  };
  for (PlanEntry &entry : plan) {
    auto *edit = std::get_if<Edit>(&entry);
    if (edit == nullptr) continue;
    if (auto *type = std::get_if<edit::Retype>(&edit->form)) rename(edit->range, *type);
    if (auto *split = std::get_if<edit::Split>(&edit->form))
      for (auto &[range, type] : split->types) rename(range, type);
  }
  const bool with_mpi =
      std::ranges::any_of(sources, [](const std::string &text) { return text.find("mpi.h") != npos; });
  for (const FileId file : files) {
    if (find_word(sources[file], shared_type_guard) != npos) continue;
    const int top = top_of_header(sources[file]);
    plan.emplace_back(Edit{{file, top, top}, edit::DeclareSharedType{with_mpi}});
  }
}

} // namespace mixtune
