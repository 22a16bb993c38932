#include "passes/rewrite/render/switch_names.h"

#include "passes/rewrite/merged_switch.h"
#include "passes/rewrite/source_text.h"
#include "passes/rewrite/words.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mixtune {
namespace {

constexpr std::string_view switch_header =
    R"(/* The names below stand where mixtune has changed this program's precision.
 * Define {macro} for the whole build, or just below, to get the original program back. */
#ifndef MIXTUNE_SWITCH_H
#define MIXTUNE_SWITCH_H

#ifdef {macro}
{original}#else
{tuned}#endif

#endif
)";

constexpr std::string_view opt_in_header =
    R"(/* The names below stand where mixtune has changed this program's precision.
 * Define {macro} for the whole build to get the tuned program. Without it, nothing changes.
 * It has not been checked in these configurations:
{unchecked} */
#ifndef MIXTUNE_TUNED_H
#define MIXTUNE_TUNED_H

#ifdef {macro}
{tuned}#else
{original}#endif

#endif
)";

/// A name such as "src/cuda/*" must neither open nor close a comment.
std::string list_unreadable(const Model &model) {
  std::string lines;
  for (const Configuration &each : model.configurations) {
    if (each.kind != ConfigurationKind::unreadable) continue;
    std::string name = printable(each.name);
    std::erase(name, '*');
    lines += fmt::format(" *   {}\n", name);
  }
  return lines;
}

std::string as_word(std::string_view text) {
  std::vector<std::string_view> words = split_runs(text.substr(text.starts_with("mixtune_") ? 8 : 0));
  std::erase_if(words, [](std::string_view run) { return !is_word_character(run.front()); });
  return fmt::to_string(fmt::join(words, "_"));
}

/// The offset of the line that ends a branch of the header, such as "#else".
std::size_t branch_end(std::string_view header, std::string_view directive) {
  const std::size_t at = header.find(fmt::format("\n{}", directive), header.find("#ifdef "));
  if (at == std::string_view::npos)
    throw Error(Status::usage, fmt::format("has no {} for its switch, so it cannot take more names", directive),
                std::string(switch_header_name), "restore it as the patch wrote it");
  return at + 1;
}

/// What follows each name that `text` defines: its parameters, and its body.
std::map<std::string, std::pair<std::string, std::string>> read_definitions(std::string_view text) {
  constexpr std::string_view define = "\n#define ";
  std::map<std::string, std::pair<std::string, std::string>> definitions;
  for (std::size_t at = 0; (at = text.find(define, at)) != std::string_view::npos;) {
    at += define.size();
    std::string_view rest = text.substr(at, text.find_first_of("\r\n", at) - at);
    const std::string name(rest.begin(), std::ranges::find_if_not(rest, is_word_character));
    rest.remove_prefix(name.size());
    const std::size_t parameters = rest.starts_with('(') ? rest.find(')') + 1 : 0;
    definitions[name] = {std::string(rest.substr(0, parameters)),
                         std::string(rest.substr(std::min(rest.size(), parameters + 1)))};
  }
  return definitions;
}

} // namespace

SwitchNames::SwitchNames(const PatchStyle &style, const Model &model, std::span<const std::string> sources)
    : macro_(style.switch_macro), opt_in_(style.opt_in), unchecked_(opt_in_ ? list_unreadable(model) : ""),
      sources_(sources) {
  const std::optional<MergedSwitch> merged = find_merged_switch(model, sources);
  if (!merged) return;
  merged_header_ = merged->header;
  const std::string_view header = sources[merged_header_];
  const auto originals = read_definitions(header.substr(0, branch_end(header, "#else")));
  for (const auto &[name, tuned] : read_definitions(header.substr(branch_end(header, "#else")))) {
    const auto original = originals.find(name);
    if (original == originals.end()) continue;
    const Meaning meaning{tuned.second, original->second.second, original->second.first};
    names_.emplace(meaning, name);
    meanings_.emplace(name, meaning);
    merged_names_.insert(name);
  }
}

std::string SwitchNames::name(std::string_view stem, const Meaning &meaning) {
  std::string &name = names_[meaning];
  if (!name.empty()) return name;
  const std::string word = as_word(stem);
  name = (word.front() >= 'A' && word.front() <= 'Z' && word.size() > 1 && word[1] < 'a' ? "TUNED_" : "tuned_") + word;
  const auto is_taken = [&] { return name == macro_ || meanings_.contains(name) || has_word(sources_, name); };
  if (is_taken()) name += "_" + as_word(stem == meaning.original ? meaning.tuned : meaning.original);
  while (is_taken()) name += '_';
  meanings_.emplace(name, meaning);
  return name;
}

std::pair<std::string, std::string> SwitchNames::definitions() const {
  std::string original;
  std::string tuned;
  for (const auto &[name, meaning] : meanings_) {
    if (merged_names_.contains(name)) continue;
    original += fmt::format("#define {}{}{}{}\n", name, meaning.parameters, meaning.original.empty() ? "" : " ",
                            meaning.original);
    tuned += fmt::format("#define {} {}\n", name, meaning.tuned);
  }
  return {original, tuned};
}

std::string SwitchNames::header_text() const {
  const auto [original, tuned] = definitions();
  return fmt::format(fmt::runtime(opt_in_ ? opt_in_header : switch_header), fmt::arg("unchecked", unchecked_),
                     fmt::arg("macro", macro_), fmt::arg("original", original), fmt::arg("tuned", tuned));
}

std::vector<TextEdit> SwitchNames::header_edits() const {
  const auto [original, tuned] = definitions();
  if (merged_header_ == none || tuned.empty()) return {};
  const std::string_view header = sources_[merged_header_];
  const auto before = [&](std::string_view directive, const std::string &lines) {
    const auto at = static_cast<int>(branch_end(header, directive));
    return TextEdit{{merged_header_, at, at}, with_newlines_of(header, lines)};
  };
  return {before("#else", original), before("#endif", tuned)};
}

} // namespace mixtune
