// Works out the format of every operation under a precision vector. The rewriter and the cost model share this.
#pragma once

#include "passes/model/model.h"

#include <memory>

namespace mixtune {

struct Formats {
  Vector units;              ///< The vector, with the units that follow another filled in.
  std::vector<Format> nodes; ///< A conversion runs wherever a node that is no constant differs from its parent.
  ///< Only loads and stores have 16-bit formats.
};

/// Whether the operation computes, as opposed to moving a value.
inline bool is_arithmetic(Op op) { return op >= Op::add && op <= Op::compare; }

/// Whether the function works on a copy of this buffer.
inline bool is_copied(const Extent &extent, const Formats &formats) {
  return extent.copy != none && formats.units[extent.copy] != formats.units[extent.source];
}

/// Takes time linear in the model's size. Entries of `vector` for units that are not tunable are ignored.
Formats resolve(const Model &model, const Vector &vector);

/// Resolves one vector after another, and visits only the statements that a change reaches.
class Resolver {
public:
  /// What a move changed, each with the format that it had before.
  struct Change {
    std::vector<std::pair<UnitId, Format>> units;
    std::vector<std::pair<NodeId, Format>> nodes;
  };

  /// Starts at the original vector. `model` must outlive the resolver.
  explicit Resolver(const Model &model);
  ~Resolver();

  Change move_to(const Vector &vector);

  [[nodiscard]] const Formats &formats() const { return formats_; }

private:
  void move_units(const Vector &vector, Change &change);

  const Model &model_;
  Vector vector_;
  Formats formats_;
  std::unique_ptr<class NodeResolver> nodes_;
  std::vector<bool> steers_copies_;                   ///< By unit: whether other units' formats depend on it.
  std::vector<std::vector<NodeId>> clusters_;         ///< The nodes of statements that share text.
  std::vector<std::vector<NodeId>> clusters_of_unit_; ///< Those that name it.
};

} // namespace mixtune
