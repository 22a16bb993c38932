// The rule that only the linker could see broken: the declarations of one function or variable change together, and
// only if the program defines it.
#pragma once

#include "passes/validate/rules.h"

#include <set>

namespace mixtune::validate {

class Symbols {
public:
  /// Notes how one source declares a function or a variable of the project.
  void add(const Versions &versions, const clang::ValueDecl *before, const clang::ValueDecl *after);

  /// Another configuration may declare the same symbols in its own way.
  void keep_only_definitions() { declared_.clear(); }

  [[nodiscard]] std::vector<Difference> differences() const;

private:
  struct Form {
    std::string symbol;
    std::string type;
    std::size_t fields = 0; ///< A hash of the project's structs that the type leads to.

    auto operator<=>(const Form &) const = default;
  };

  struct Declared {
    Form before;
    Form after;
    Position position;
    std::string name;

    auto operator<=>(const Declared &) const = default;
  };

  static bool agree(const Declared &one, const Declared &other);

  std::map<std::string, std::set<Declared>> declared_; ///< By the symbol after the patch.
  std::set<std::string> defined_before_;
  std::set<std::string> defined_after_;
};

} // namespace mixtune::validate
