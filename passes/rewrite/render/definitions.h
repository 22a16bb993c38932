// The definitions that a patch brings along. Each stands once in a file, before its first use.
#pragma once

#include "passes/rewrite/render/wording.h"

namespace mixtune {

struct Definition {
  std::string name;
  std::string text;
  bool only_tuned = true; ///< Only the tuned program uses it, as opposed to both states of a switch.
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
