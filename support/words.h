// Command lines and program output as text.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace mixtune {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> names);

/// Splits at white space, with the shell's quotes and backslashes, and expands nothing.
std::vector<std::string> split_words(std::string_view text);

/// The words as they would be typed in a shell.
std::string quote_words(std::span<const std::string> words);

/// The part of a tool's output that a message should show: at most `count` lines, from the first that reports an
/// error, or else the last ones. Each is indented and begins with a newline.
std::string excerpt(std::string_view output, std::size_t count = 12);

/// The name with the fewest edits from `wrong`. `names` is not empty.
std::string nearest_name(std::string_view wrong, std::span<const std::string> names);

} // namespace mixtune
