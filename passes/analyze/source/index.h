// The facts gathered so far, with the names by which later translation units find them again.
#pragma once

#include "passes/analyze/facts.h"
#include "passes/model/json.h"

#include <filesystem>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

namespace mixtune::analyze {

/// Functions whose signatures differ only in formats.
struct Overloads {
  std::vector<BodyId> functions;
  std::vector<std::pair<BodyId, SlotId>> parameters; ///< Function and slot, for those that are not pinned yet.
};

struct Index {
  std::filesystem::path root;
  std::filesystem::path sources;
  std::vector<SeenOutside> interface_files;
  std::vector<SeenOutside> outside_symbols;
  Facts facts;
  llvm::StringMap<FileId> files;
  llvm::StringMap<SlotId> slots;
  llvm::StringMap<BodyId> functions;
  llvm::StringMap<RecordId> records;
  llvm::StringMap<AliasId> aliases;
  llvm::StringMap<Overloads> overloads;
  llvm::StringSet<> seen;
  std::set<FileId> entered;  ///< The files of the translation unit being parsed.
  bool tests_device = false; ///< Some file of the project names __CUDA_ARCH__.

  /// Whether this is the first time that anyone asks. A header's declarations arrive once for each includer.
  bool first_time(const std::string &key) { return seen.insert(key).second; }
};

} // namespace mixtune::analyze
