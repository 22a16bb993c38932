// The emulator as the tool sees it: the plan that it is built with, and the table that makes it round as a vector
// would. Nothing here links LLVM.
#pragma once

#include "passes/model/resolve.h"
#include "runtime/emulation.h"

#include <filesystem>
#include <map>

namespace mixtune {

/// Flags for Clang, to follow clang_flags(). The link needs the profiler's runtime after the objects.
std::vector<std::string> emulation_flags(const std::filesystem::path &plugin);

class EmulationPlan {
public:
  /// `model` must outlive the plan.
  explicit EmulationPlan(const Model &model);

  /// For the file that MIXTUNE_PLAN_VARIABLE names to Clang. `root` is the tree that is compiled.
  [[nodiscard]] std::string text(const std::filesystem::path &root) const;

  /// For the file that MIXTUNE_TABLE_VARIABLE names to the program. Any format below fp64 rounds as fp32.
  [[nodiscard]] std::string table(const Formats &formats) const;

private:
  using Key = std::pair<Place, mixtune_slot_kind>;

  struct Slots {
    int first = 0;
    int count = 0;
    bool has_copies = false;
  };

  /// One node or call. `occurrence` counts those before it that have its instance and its key.
  struct Use {
    int row = 0;
    const Slots *slots = nullptr;
    int occurrence = 0;
  };

  [[nodiscard]] std::size_t position(const Use &use) const;

  const Model &model_;
  std::vector<int> rows_; ///< By instance.
  std::map<Key, Slots> places_;
  std::vector<std::pair<NodeId, Use>> nodes_;
  std::vector<std::pair<CallId, Use>> calls_;
  std::size_t row_size_ = 1;
  std::size_t row_count_ = 1;
};

} // namespace mixtune
