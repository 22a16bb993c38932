#include "passes/rewrite/switch.h"

#include "passes/rewrite/added_header.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/words.h"
#include "support/error.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mixtune {
namespace {

constexpr std::string_view switch_header_name = "mixtune_switch.h";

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

/// Alternating runs of word characters and of others.
std::vector<std::string_view> split_runs(std::string_view text) {
  std::vector<std::string_view> runs;
  while (!text.empty()) {
    const auto differs = [&](char c) { return is_word_character(c) != is_word_character(text.front()); };
    runs.push_back(text.substr(0, std::ranges::find_if(text, differs) - text.begin()));
    text.remove_prefix(runs.back().size());
  }
  return runs;
}

std::string as_word(std::string_view text) {
  std::vector<std::string_view> words = split_runs(text.substr(text.starts_with("mixtune_") ? 8 : 0));
  std::erase_if(words, [](std::string_view run) { return !is_word_character(run.front()); });
  return fmt::to_string(fmt::join(words, "_"));
}

bool is_keyword(std::string_view word) { return word == "float" || word == "double"; }

bool can_be_macro_body(std::string_view text) {
  return !as_word(text).empty() && text.find_first_of("\r\n#/") == std::string_view::npos &&
         std::ranges::count(text, '(') == std::ranges::count(text, ')');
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

Switch::Switch(std::string macro, const Model &model, std::span<const std::string> sources)
    : macro_(std::move(macro)), sources_(sources) {
  const std::optional<MergedSwitch> merged = is_used() ? find_merged_switch(model, sources) : std::nullopt;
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

std::optional<std::string> Switch::follow(std::string_view tuned, std::string_view original) {
  if (!is_used() || tuned == original) return std::string(tuned);
  const auto named = [&](std::string_view now, std::string_view before) {
    // A type of the project's own keeps its name in sight.
    return name(is_keyword(now) && !is_keyword(before) ? before : now, now, before);
  };
  const std::vector<std::string_view> now = split_runs(tuned);
  const std::vector<std::string_view> before = split_runs(original);
  if (!std::ranges::equal(now, before, [](std::string_view one, std::string_view other) {
        return one == other || (is_identifier(one) && is_identifier(other));
      }))
    return can_be_macro_body(tuned) && can_be_macro_body(original) ? std::optional(named(tuned, original))
                                                                   : std::nullopt;
  std::string text;
  for (std::size_t i = 0; i < now.size(); ++i)
    text += now[i] == before[i] ? std::string(now[i]) : named(now[i], before[i]);
  return text;
}

std::string Switch::name(std::string_view stem, std::string_view tuned, std::string_view original,
                         std::string_view parameters) {
  if (!is_used()) return std::string(tuned);
  const Meaning meaning{std::string(tuned), std::string(original), std::string(parameters)};
  std::string &name = names_[meaning];
  if (!name.empty()) return name;
  const std::string word = as_word(stem);
  name = (word.front() >= 'A' && word.front() <= 'Z' && word.size() > 1 && word[1] < 'a' ? "TUNED_" : "tuned_") + word;
  const auto is_taken = [&] { return name == macro_ || meanings_.contains(name) || has_word(sources_, name); };
  if (is_taken()) name += "_" + as_word(stem == original ? tuned : original);
  while (is_taken()) name += '_';
  meanings_.emplace(name, meaning);
  return name;
}

std::string Switch::opening(std::string_view newline) const {
  return is_used() ? fmt::format("#ifndef {}{}", macro_, newline) : "";
}

std::string Switch::only_tuned(std::string_view lines, std::string_view newline) const {
  return is_used() ? fmt::format("{}{}#endif{}", opening(newline), lines, newline) : std::string(lines);
}

std::string Switch::only_tuned_at(std::string_view code, std::string_view source, int offset) const {
  if (!is_used()) return std::string(code);
  const std::size_t start = code.find_first_not_of("\r\n");
  const std::string_view newline = newline_of(source);
  return fmt::format("{}{}{}{}#endif{}", code.substr(0, start), opening(newline), code.substr(start), newline,
                     ends_line(source, offset) ? "" : newline);
}

void Switch::add_definitions(const Model &model, std::vector<ChangedFile> &changes) const {
  if (!is_used()) return;
  std::set<FileId> files;
  const auto is_written = [&](const std::string &word) {
    bool any = false;
    for (const ChangedFile &change : changes) {
      if (change.file == none || change.file == merged_header_ || find_word(change.text, word) == std::string::npos)
        continue;
      files.insert(change.file);
      any = true;
    }
    return any;
  };
  is_written(macro_);
  std::string original;
  std::string tuned;
  for (const auto &[name, meaning] : meanings_) {
    if (!is_written(name) || merged_names_.contains(name)) continue;
    original += fmt::format("#define {}{}{}{}\n", name, meaning.parameters, meaning.original.empty() ? "" : " ",
                            meaning.original);
    tuned += fmt::format("#define {} {}\n", name, meaning.tuned);
  }
  add_header(
      model, switch_header_name,
      fmt::format(switch_header, fmt::arg("macro", macro_), fmt::arg("original", original), fmt::arg("tuned", tuned)),
      files, changes);
  if (merged_header_ == none || tuned.empty()) return;
  if (std::ranges::count(changes, merged_header_, &ChangedFile::file) == 0)
    changes.push_back({merged_header_,
                       model.files[merged_header_].path,
                       sources_[merged_header_],
                       {{.size = static_cast<int>(sources_[merged_header_].size())}}});
  ChangedFile &header = *std::ranges::find(changes, merged_header_, &ChangedFile::file);
  header.insert(branch_end(header.text, "#endif"), tuned);
  header.insert(branch_end(header.text, "#else"), original);
}

void require_free_macro(const Model &model, std::span<const std::string> sources, const std::string &macro) {
  const auto refusal = [&](const std::string &cause, const std::string &place = {}) {
    return Error(Status::usage, fmt::format("'{}' cannot be the switch: {}", macro, cause), place,
                 "choose a new name, such as ORIGINAL_PRECISION");
  };
  if (const std::optional<MergedSwitch> merged = find_merged_switch(model, sources)) {
    if (merged->macro == macro) return;
    throw Error(Status::usage, fmt::format("the program already has the switch {}", merged->macro),
                model.files[merged->header].path, "give that name to --switch, so that it turns both patches off");
  }
  if (!is_identifier(macro)) throw refusal("it is not a macro's name");
  constexpr std::array predefined{"NDEBUG", "linux", "unix", "defined", "float", "double"};
  if (macro.starts_with('_') || macro.starts_with("MIXTUNE") || std::ranges::count(predefined, macro) > 0)
    throw refusal("that name is reserved");
  for (const FileId file : model.files.ids())
    if (const std::size_t at = find_word(sources[file], macro); at != std::string::npos)
      throw refusal("the program already uses that name",
                    describe(model, place_of(sources, {file, static_cast<int>(at)})));
  for (const CompileCommand &command : model.commands)
    for (const std::string &argument : command.arguments)
      if (const std::string name = argument.substr(0, argument.find('=')); name == macro || name == "-D" + macro)
        throw refusal("the build already defines it", command.file);
}

bool is_switch_header(const std::string &path) { return std::filesystem::path(path).filename() == switch_header_name; }

std::optional<MergedSwitch> find_merged_switch(const Model &model, std::span<const std::string> sources) {
  constexpr std::string_view test = "#ifdef ";
  for (const FileId file : model.files.ids()) {
    const std::size_t at = is_switch_header(model.files[file].path) ? sources[file].find(test) : std::string::npos;
    if (at == std::string::npos) continue;
    const std::string_view rest = std::string_view(sources[file]).substr(at + test.size());
    return MergedSwitch{file, {rest.begin(), std::ranges::find_if_not(rest, is_word_character)}};
  }
  return std::nullopt;
}

std::string switched_off(std::string_view header, std::string_view macro) {
  return fmt::format("#ifndef {0}\n#define {0}\n#endif\n{1}", macro, header);
}

} // namespace mixtune
