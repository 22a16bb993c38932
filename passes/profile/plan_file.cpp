#include "passes/profile/plan_file.h"

#include <filesystem>
#include <llvm/Support/FileSystem.h>
#include <sstream>

namespace mixtune {

using namespace llvm;

PlanFile::PlanFile(StringRef text) {
  SmallVector<StringRef> records;
  text.split(records, '\0', -1, false);
  std::size_t files = 0;
  std::size_t functions = 0;
  std::istringstream(records.front().str()) >> row_size >> files >> functions;
  for (std::size_t f = 0; f < files; ++f) files_[records[1 + f]] = static_cast<int>(f);
  for (std::size_t f = 0; f < functions; ++f) math_functions.insert(records[1 + files + f]);
  for (const StringRef record : drop_begin(records, 1 + files + functions)) {
    std::array<int, 4> key{};
    Entries entries;
    std::istringstream(record.str()) >> key[0] >> key[1] >> key[2] >> key[3] >> entries.first >> entries.count >>
        entries.has_copies >> entries.packs;
    places_[key] = entries;
    has_library_entries |= key[3] == mixtune_entry_library;
  }
}

int PlanFile::file_of(const DIScope *scope) {
  if (scope == nullptr) return -1;
  const auto [entry, is_new] = known_files_.try_emplace(scope->getFile(), -1);
  if (is_new) {
    const std::string path = std::filesystem::path(scope->getDirectory().str()) / scope->getFilename().str();
    SmallString<256> real;
    if (!sys::fs::real_path(path, real) && files_.contains(real)) entry->second = files_[real];
  }
  return entry->second;
}

const Entries *PlanFile::find(const Instruction &instruction, mixtune_entry_kind kind) {
  const DILocation *at = instruction.getDebugLoc().get();
  if (at == nullptr) return nullptr;
  const int column = kind == mixtune_entry_library ? 0 : static_cast<int>(at->getColumn());
  const auto found = places_.find({file_of(at->getScope()), static_cast<int>(at->getLine()), column, kind});
  return found == places_.end() ? nullptr : &found->second;
}

} // namespace mixtune
