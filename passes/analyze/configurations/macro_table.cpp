#include "passes/analyze/configurations/macro_table.h"

namespace mixtune::analyze {

MacroTable::MacroTable(const Index &index, Branches &branches) {
  macros_.try_emplace("assert");
  for (const FileId file : index.facts.files.ids())
    for (const MacroText &macro : branches.lexed(file).macros) macros_[macro.name->text()].bodies.push_back(macro.body);
  for (const FileId file : index.facts.files.ids()) add_uses(file, branches.lexed(file));

  std::set<std::pair<FileId, int>> sites;
  const auto add_sites = [&](const Body &body) {
    for (const SiteFact &site : body.sites) sites.emplace(site.range.file, site.range.begin);
  };
  add_sites(index.facts.outside);
  for (const FunctionFacts &function : index.facts.functions) add_sites(function.body);
  for (const FileId id : index.facts.files.ids()) {
    const LexedFile &file = branches.lexed(id);
    for (const MacroText &macro : file.macros) {
      if (macro.body.empty()) continue;
      const auto site = sites.lower_bound({id, file.offset(macro.body.front())});
      const std::pair end(id, file.offset(macro.body.back()) + macro.body.back().length);
      macros_[macro.name->text()].is_edited |= site != sites.end() && *site < end;
    }
  }
}

void MacroTable::add_uses(FileId id, const LexedFile &file) {
  const auto macro_named = [&](const Word &word) {
    const auto found = word.is_name() ? macros_.find(word.text()) : macros_.end();
    return found == macros_.end() ? nullptr : &found->second;
  };
  for (const MacroText &user : file.macros)
    for (const Word &word : user.body)
      if (Macro *macro = macro_named(word)) macro->users.insert(user.name->text());
  for (const Word &word : file.words)
    if (Macro *macro = word.in_directive ? nullptr : macro_named(word)) macro->uses.push_back({id, &word});
}

bool MacroTable::is_edited(llvm::StringRef name) const {
  const auto found = macros_.find(name);
  return found != macros_.end() && found->second.is_edited;
}

llvm::ArrayRef<Words> MacroTable::bodies(llvm::StringRef name) const {
  const auto found = macros_.find(name);
  return found == macros_.end() ? llvm::ArrayRef<Words>() : llvm::ArrayRef(found->second.bodies);
}

std::vector<MacroUse> MacroTable::uses(llvm::StringRef name) const {
  std::vector<MacroUse> found;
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
