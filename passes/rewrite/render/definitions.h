// The definitions that a patch brings along. Each stands before its first use in a file, and again after the
// end of an #if branch that holds it.
#pragma once

#include "passes/rewrite/render/wording.h"

namespace mixtune {

struct Definition {
  std::string name;
  std::string text;
  bool only_tuned = true;     ///< Only the tuned program uses it, as opposed to both states of a switch.
  bool may_be_unused = false; ///< Only another configuration calls it.
  bool may_repeat = false;    ///< It needs no guard.
};

class Definitions {
public:
  /// Those that are added at one place keep their order.
  void add(const Range &place, Definition definition);
  [[nodiscard]] std::vector<TextEdit> edits(std::span<const std::string> sources, Wording &wording) const;

private:
  std::vector<std::pair<Range, Definition>> added_;
};

} // namespace mixtune
