// Edits as text, and how several of them combine in one stretch of source.
#pragma once

#include "passes/model/range.h"
#include "passes/rewrite/kept_text.h"

#include <string>
#include <string_view>
#include <vector>

namespace mixtune {

struct TextEdit {
  Range range;
  std::string text;
  /// Orders the insertions at one offset. Lower for a longer expression that a cast opens, so that the outer cast
  /// comes first; `closing` for a parenthesis that ends one.
  int order = 0;
  std::vector<KeptText> kept; ///< The parts of `text` that repeat the file's own, as in a clone.
  bool breaks_line = false;   ///< It ends the line at which it begins.

  static constexpr int closing = -1'000'000'000;
  static constexpr int definition = -2'000'000'000; ///< For one that goes in front of all other code.
  static constexpr int include = definition - 1;
  bool operator==(const TextEdit &) const = default;
};

/// The bytes of `range` in `source`, after those edits that lie inside it. Equal edits count once. Throws Error if two
/// others overlap. `kept` receives the text that no edit replaced.
std::string apply_edits(std::string_view source, const Range &range, const std::vector<TextEdit> &edits,
                        std::vector<KeptText> *kept = nullptr);

} // namespace mixtune
