// Judges text that has not been parsed by the names in it.
#pragma once

#include "passes/analyze/configurations/macro_table.h"

namespace mixtune::analyze {

struct Mention {
  int line = 0;
  std::vector<SlotId> slots;  ///< Those whose format this use could depend on. A harmless use has none.
  std::vector<SlotId> passed; ///< For a call: the function's buffers.
  AliasId alias;
};

class Mentions {
public:
  Mentions(const Index &index, const MacroTable &macros);

  /// Whether the text names anything whose format a patch could change. It can only name what one of the
  /// `visible` files declares, or a global that it declares `extern` itself.
  [[nodiscard]] bool any(const Passage &passage, const std::set<FileId> &visible) const;
  [[nodiscard]] std::vector<Mention> all(const Passage &passage, const std::set<FileId> &visible) const;

private:
  class Scan;

  const Index &index_;
  const MacroTable &macros_;
  std::multimap<std::string, std::pair<FileId, AliasId>, std::less<>> aliases_;
};

} // namespace mixtune::analyze
