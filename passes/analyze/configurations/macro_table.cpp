#include "passes/analyze/configurations/macro_table.h"

namespace mixtune::analyze {
namespace {

/// A macro without arguments stands for itself. A call stands for its lines, which show where its result goes.
Words text_of_use(Words words, std::size_t name) {
  if (name + 1 == words.size() || words[name + 1].kind != clang::tok::l_paren) return words.slice(name, 1);
  std::size_t begin = name;
  std::size_t end = past_brackets(words, name + 1);
  while (begin > 0 && !words[begin].starts_line) --begin;
  while (end < words.size() && !words[end].starts_line) ++end;
  return words.slice(begin, end - begin);
}

} // namespace

MacroTable::MacroTable(const Index &index, Branches &branches) {
  macros_.try_emplace("assert");
  for (const FileId file : index.facts.files.ids())
    for (const MacroText &macro : branches.lexed(file).macros) macros_[macro.name->text()].bodies.push_back(macro.body);
  for (const FileId file : index.facts.files.ids())
    add_uses(file, branches.lexed(file), index.facts.files[file].skipped);
}

void MacroTable::add_uses(FileId id, const LexedFile &file, const std::vector<Range> &skipped) {
  const auto macro_named = [&](const Word &word) {
    const auto found = word.is_name() ? macros_.find(word.text()) : macros_.end();
    return found == macros_.end() ? nullptr : &found->second;
  };
  for (const MacroText &user : file.macros)
    for (const Word &word : user.body)
      if (Macro *macro = macro_named(word)) macro->users.insert(user.name->text());
  std::vector<Range> ahead = skipped;
  std::ranges::sort(ahead, std::greater());
  for (const auto [at, word] : llvm::enumerate(file.words)) {
    while (!ahead.empty() && ahead.back().end <= file.offset(word)) ahead.pop_back();
    if (word.in_directive || (!ahead.empty() && ahead.back().begin <= file.offset(word))) continue;
    if (Macro *macro = macro_named(word)) macro->uses.push_back({id, text_of_use(file.words, at)});
  }
}

llvm::ArrayRef<Words> MacroTable::bodies(llvm::StringRef name) const {
  const auto found = macros_.find(name);
  return found == macros_.end() ? llvm::ArrayRef<Words>() : llvm::ArrayRef(found->second.bodies);
}

std::vector<Passage> MacroTable::uses(llvm::StringRef name) const {
  std::vector<Passage> found;
  std::set<llvm::StringRef> seen{name};
  for (std::vector<llvm::StringRef> waiting{name}; !waiting.empty();) {
    const auto macro = macros_.find(waiting.back());
    waiting.pop_back();
    if (macro == macros_.end()) continue;
    llvm::append_range(found, macro->second.uses);
    for (const llvm::StringRef user : macro->second.users)
      if (seen.insert(user).second) waiting.push_back(user);
  }
  return found;
}

} // namespace mixtune::analyze
