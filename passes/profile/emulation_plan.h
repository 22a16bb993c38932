// The emulator as the tool sees it: the plan that it is built with, and the table that makes it round as a vector
// would. Nothing here links LLVM.
#pragma once

#include "passes/model/resolve.h"
#include "runtime/emulation.h"

#include <filesystem>
#include <functional>
#include <map>

namespace mixtune {

/// Flags for Clang, to follow clang_flags(). The link needs the profiler's runtime after the objects.
std::vector<std::string> emulation_flags(const std::filesystem::path &plugin);

/// The version of the program that the emulator is built from. It can only round, so to widen, it starts from a copy
/// that is wide throughout.
struct EmulatedVersion {
  Vector vector;                                                  ///< Empty for the original.
  std::function<std::vector<Place>(const Place &)> moved_to = {}; ///< Where a place of the original is in its text.
  bool packs = false; ///< Whether 16-bit formats are emulated, which slows each access that could have one.
};

class EmulationPlan {
public:
  /// The operations of one kind at one place.
  struct Entries {
    int first = 0;
    int count = 0;
    bool has_copies = false;
    bool packs = false;
  };

  /// One node or call. `occurrence` counts those before it that have its instance and its entries.
  template <class Index> struct Use {
    Index index;
    int row = 0;
    const Entries *entries = nullptr;
    int occurrence = 0;
  };

  /// `model` must outlive the plan.
  explicit EmulationPlan(const Model &model, EmulatedVersion version = {});
  EmulationPlan(const EmulationPlan &) = delete;

  /// For the file that MIXTUNE_PLAN_VARIABLE names to Clang. `root` is the tree that is compiled.
  [[nodiscard]] std::string text(const std::filesystem::path &root) const;

  /// For the file that MIXTUNE_TABLE_VARIABLE names to the program.
  [[nodiscard]] std::string table(const Formats &formats) const;

  /// For each node, what its byte of the table asks for.
  [[nodiscard]] std::vector<unsigned char> roundings(const Formats &formats) const;

  /// Whether the node has fewer digits than in the version that is built.
  [[nodiscard]] bool is_narrowed(NodeId node, const Formats &formats) const {
    return formats.nodes[node] < built_.nodes[node];
  }

  [[nodiscard]] const Model &model() const { return model_; }
  [[nodiscard]] const std::vector<Use<NodeId>> &nodes() const { return nodes_; }
  [[nodiscard]] const std::vector<Use<CallId>> &calls() const { return calls_; }

private:
  using Key = std::pair<Place, mixtune_entry_kind>;

  template <class Index> [[nodiscard]] std::size_t position(const Use<Index> &use) const;

  const Model &model_;
  EmulatedVersion version_;
  Formats built_;
  std::vector<int> rows_; ///< By instance.
  std::map<Key, Entries> places_;
  std::vector<Use<NodeId>> nodes_;
  std::vector<Use<CallId>> calls_;
  std::size_t row_size_ = 1;
  std::size_t row_count_ = 1;
};

} // namespace mixtune
