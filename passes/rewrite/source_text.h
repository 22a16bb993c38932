// Questions about the lines of the user's source.
#pragma once

#include "passes/model/model.h"

#include <span>
#include <string_view>

namespace mixtune {

std::string_view text_of(std::span<const std::string> sources, const Range &range);

/// The line on which the range begins.
Place place_of(std::span<const std::string> sources, const Range &range);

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

/// The line after the byte-order mark and the opening comments.
int past_opening_comments(std::string_view source);

/// Whether only white space follows `offset` on its line.
bool ends_line(std::string_view source, int offset);

} // namespace mixtune
