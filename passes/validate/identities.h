// The rule for what a running program tells apart by type: what was the same stays the same, and what differed still
// differs. That decides typeid, handlers and downcasts, and which static variable a template's instance has.
#pragma once

#include "passes/validate/rules.h"

#include <set>

namespace mixtune::validate {

class Identities {
public:
  /// For uses of the kind `identity`.
  void add_use(const Versions &versions, const Use &before, const Use &after, Position position);

  /// For any pair of declarations. Constructors and static variables count.
  void add_declaration(const Versions &versions, const clang::ValueDecl *before, const clang::ValueDecl *after,
                       Position position);

  [[nodiscard]] std::vector<Difference> differences() const;

private:
  using Change = std::pair<std::string, std::string>; ///< Before and after.

  /// Only those of one channel can meet, such as what is thrown and what is caught.
  struct Channel {
    std::string effect;
    std::set<Change> offered;
    std::set<std::pair<Change, Position>> sought;
  };

  void offer_to_bases(const Change &object, const clang::CXXRecordDecl *before, const clang::CXXRecordDecl *after);

  std::map<Change, Channel> channels_;
};

} // namespace mixtune::validate
