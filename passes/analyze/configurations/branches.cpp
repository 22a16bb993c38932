#include "passes/analyze/configurations/branches.h"

#include "support/files.h"

namespace mixtune::analyze {

const LexedFile &Branches::lexed(const std::filesystem::path &path) {
  std::unique_ptr<LexedFile> &file = lexed_[path];
  if (!file) file = std::make_unique<LexedFile>(read_file(path));
  return *file;
}

void Branches::add(const Reading &reading, const ParsedSource &parsed) {
  const clang::SourceManager &sources = parsed.ast.getSourceManager();
  const FileId source = parsed.text.file(sources.getMainFileID());
  for (const FileId file : index_.entered) {
    if (!index_.configuration.empty() && !first_readers_.contains(file))
      index_.facts.other_texts.push_back({.file = file, .configuration = index_.configuration});
    index_.facts.files[file].shared |= first_readers_.try_emplace(file, source).first->second != source;
    add_file(file, reading, parsed);
  }
  if (reading.switches.empty())
    traits_.try_emplace(reading.source,
                        SourceTraits{index_.entered, index_.measured, !parsed.preprocessor.isMacroDefined("NDEBUG"),
                                     parsed.preprocessor.getLangOpts().OpenMP != 0});
}

void Branches::add_file(FileId id, const Reading &reading, const ParsedSource &parsed) {
  const LexedFile &file = lexed(id);
  std::map<int, int> skipped; // begin and end
  for (const auto &[range, tokens] : parsed.text.skipped_branches())
    if (range.file == id) skipped.emplace(range.begin, range.end);
  std::vector<bool> taken(file.arms.size());
  std::vector<bool> any_taken(file.arms.size());
  for (const auto [number, arm] : llvm::enumerate(file.arms)) {
    if (arm.text.empty() || (arm.parent >= 0 && !taken[arm.parent])) continue;
    // A skipped range begins with its directive, which may be the first word of an arm that is taken.
    const int offset = file.offset(arm.text.front());
    const auto after = skipped.lower_bound(offset);
    taken[number] =
        arm.implied ? !any_taken[arm.first] : after == skipped.begin() || std::prev(after)->second <= offset;
    const std::pair key(id, static_cast<int>(number));
    if (taken[number]) {
      any_taken[arm.first] = true;
      if (taken_.insert(key).second && !index_.configuration.empty())
        index_.facts.other_texts.push_back({id, arm.text.front().line, arm.text.back().line, index_.configuration});
    } else if (!taken_.contains(key) && listed_.insert(key).second && !is_dead(arm)) {
      const Words first_test = arm.tests.front().condition;
      const clang::SourceLocation location =
          parsed.text.start_of(id).getLocWithOffset(first_test.empty() ? offset : file.offset(first_test.front()));
      skipped_.push_back({id, key.second, reading, switches_for(arm, parsed.preprocessor, location)});
    }
  }
}

} // namespace mixtune::analyze
