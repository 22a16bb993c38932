// Text edits, and how several of them combine in one stretch of source.
#pragma once

#include "passes/model/model.h"
#include "passes/rewrite/kept_text.h"

#include <span>
#include <string_view>
#include <vector>

namespace mixtune {

struct Edit {
  Range range;
  std::string text;
  /// Orders the insertions at one offset. Lower for a longer expression that a cast opens, so that the outer cast
  /// comes first; `closing` for a parenthesis that ends one.
  int order = 0;
  std::vector<KeptText> kept; ///< The parts of `text` that repeat the file's own, as in a clone.

  static constexpr int closing = -1'000'000'000;
  static constexpr int definition = -2'000'000'000; ///< For one that goes in front of all else.
  bool operator==(const Edit &) const = default;
};

/// The bytes of `range` in `source`, after those edits that lie inside it. Equal edits count once. Throws Error if two
/// others overlap. `kept` receives the text that no edit replaced.
std::string apply_edits(std::string_view source, const Range &range, const std::vector<Edit> &edits,
                        std::vector<KeptText> *kept = nullptr);

std::string_view text_of(std::span<const std::string> sources, const Range &range);

/// The line on which the range begins.
Place place_of(std::span<const std::string> sources, const Range &range);

/// Whether the site is the `lf` of a format for scanf.
bool is_scan_conversion(const Site &site);

/// The line ending that the text uses.
std::string_view newline_of(std::string_view source);

/// `text` with those line endings in place of its line feeds.
std::string with_newlines_of(std::string_view source, std::string_view text);

/// The white space that starts the line holding `offset`.
std::string_view indent_at(std::string_view source, int offset);

/// Whether only white space precedes `offset` on its line.
bool starts_line(std::string_view source, int offset);

/// Where text can follow a declaration that ends at `offset`, so that a `//` comment stays with the declaration.
int past_line_comment(std::string_view source, int offset);

/// Whether only white space follows `offset` on its line.
bool ends_line(std::string_view source, int offset);

} // namespace mixtune
