// The types that a project's own switch picks, such as a `real_t` that is float under `#ifdef SINGLE`. A patch leaves
// their definitions alone, and names them where it would otherwise write their format.
#pragma once

#include "passes/model/model.h"

#include <span>

namespace mixtune {

class ConfiguredTypes {
public:
  ConfiguredTypes(const Model &model, std::span<const std::string> sources);

  /// Whether another configuration defines the alias in another way, or one that it is made of.
  [[nodiscard]] bool contains(AliasId alias) const { return alias != none && aliases_[alias].configured; }
  [[nodiscard]] bool contains(UnitId unit) const { return unit != none && units_[unit].configured; }

  /// The configured type of the numbers in an alias or a unit, or of an expression's value, by a name that is known at
  /// file scope. Empty if there is none.
  [[nodiscard]] std::string_view name_of(AliasId alias) const { return aliases_[alias].name; }
  [[nodiscard]] std::string_view name_of(UnitId unit) const { return unit == none ? "" : units_[unit].name; }
  [[nodiscard]] std::string_view name_of(NodeId node) const { return nodes_[node].name; }

private:
  struct Type {
    bool configured = false;
    std::string_view name;
  };

  void find_aliases(const Model &model, std::span<const std::string> sources);
  void find_nodes(const Model &model);

  std::vector<Type> aliases_;
  std::vector<Type> units_;
  std::vector<Type> nodes_;
};

/// Pins the units that could only change through code that would be wrong in the project's other configurations.
void pin_for_other_configurations(Model &model, std::span<const std::string> sources);

} // namespace mixtune
