// The plan of runtime/emulation.h, as the pass reads it.
#pragma once

#include "runtime/emulation.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instruction.h>
#include <map>

namespace mixtune {

/// The operations of one kind at one place. A macro has several.
struct Entries {
  unsigned first = 0;
  unsigned count = 0;
  bool has_copies = false;
  bool packs = false;
};

class PlanFile {
public:
  explicit PlanFile(llvm::StringRef text);

  /// Negative for a file that is not the model's.
  int file_of(const llvm::DIScope *scope);

  const Entries *find(const llvm::Instruction &instruction, mixtune_entry_kind kind);

  std::uint64_t row_size = 0;
  bool has_library_entries = false;
  llvm::StringSet<> math_functions;

private:
  llvm::StringMap<int> files_;
  std::map<const llvm::DIFile *, int> known_files_;
  std::map<std::array<int, 4>, Entries> places_;
};

} // namespace mixtune
