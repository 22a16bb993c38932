// A vector's ids were made before its patch, which may have copied functions, made them templates and added casts. This
// finds them again.
#pragma once

#include "tool/report/stored/precision_file.h"

#include <map>
#include <set>

namespace mixtune {

/// For each variable, its id. For one in a function's copy, the id of its counterpart in that function.
std::vector<std::string> ids_before_copying(const Model &model);

/// Enough of the model to find ids in. Which of a function's copies a line stands for depends on their pins.
Model without_liftable_pins(const Model &model);

class MergedIds {
public:
  MergedIds(const Model &model, std::span<const ChosenFormat> choices);

  /// The variables that a line stands for in today's source, which may be none. Empty if its id is unknown.
  [[nodiscard]] std::optional<std::vector<VariableId>> find(const ChosenFormat &choice) const;

private:
  [[nodiscard]] bool is_copy(VariableId variable) const { return ids_[variable] != model_.variables[variable].id; }
  [[nodiscard]] VariableId past_added_casts(VariableId variable, const ChosenFormat &choice) const;

  const Model &model_;
  std::vector<std::string> ids_;
  std::map<std::string, std::vector<VariableId>> by_id_;
  std::map<std::string, VariableId> working_copies_; ///< `v#copy` has become the variable `v_copy`.
  std::set<std::string> templates_;                  ///< "::f::" for each function that has two instantiations.
  std::set<FunctionId> patched_;                     ///< The functions with a variable that the patch has changed.
  std::set<std::pair<FunctionId, UnitId>> passed_;   ///< A function, and the unit of a buffer that it takes or returns.
};

} // namespace mixtune
