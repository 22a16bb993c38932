// Finds which cells of the whole program are the same memory, and how the patch changes each integer and pointer.
#pragma once

#include "passes/validate/memory/flows.h"

#include <set>

namespace mixtune::validate {

class Solution {
public:
  /// One copy of a body, with cells of its own.
  struct Copy {
    const Body *body = nullptr;
    int first_cell = 0;
    Position called_from;
    analyze::Tags tags; ///< Empty unless it serves one call, and its body branches on them or hands them on.

    /// Those of its body that its call can come to.
    [[nodiscard]] std::vector<Demand> demands() const;
  };

  /// Each call of a body in `generic` gets a copy of it. All calls of any other body share one.
  Solution(const Flows &flows, std::set<const Body *> generic);

  /// The bodies that take or give changed sizes or changed raw memory. Their callers must be kept apart.
  [[nodiscard]] std::set<const Body *> generic_bodies() const;

  [[nodiscard]] const std::vector<Copy> &copies() const { return copies_; }
  [[nodiscard]] const Amount &amount(const Copy &copy, Cell cell) const;
  /// The numbers of all the views of this memory.
  [[nodiscard]] llvm::ArrayRef<int> views(const Copy &copy, Cell cell) const;

private:
  Copy add_copy(const Body &body, Position called_from, analyze::Tags tags = {});
  Copy copy_for(const Body &body, Position called_from, analyze::Tags tags = {});
  static int index_of(const Copy &copy, Cell cell);
  [[nodiscard]] int find(int cell) const;
  void unite(int one, int other);
  void set_part(int whole, int index, int part);
  void list_users();
  void follow_addresses();
  void spread_amounts();
  void spread_from(std::vector<int> waiting);
  [[nodiscard]] bool leads_to_change(int cell, int depth) const;

  const Flows &flows_;
  std::set<const Body *> generic_;
  std::vector<Copy> copies_;
  std::map<const Body *, Copy> shared_;
  std::map<const Body *, Copy> entered_; ///< Those on the way to the current call, for recursion.
  std::set<const Body *> copied_;
  std::size_t cell_budget_ = 0;
  mutable std::vector<int> parents_;
  llvm::DenseMap<int, llvm::SmallVector<int, 1>> parts_;
  std::vector<Link> links_;                      ///< Those that have a direction.
  std::vector<llvm::SmallVector<int, 1>> users_; ///< By cell: the links that read it.
  std::vector<Amount> amounts_;
  llvm::DenseMap<int, llvm::SmallVector<int, 2>> views_;
};

} // namespace mixtune::validate
