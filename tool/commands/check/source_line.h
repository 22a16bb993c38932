// What GitHub's code scanning needs to know about the line that an alert stands on.
#pragma once

#include <string>
#include <string_view>

namespace mixtune {

struct SourceLine {
  std::size_t length = 0;  ///< In UTF-16 code units, without the line's end.
  std::string fingerprint; ///< It stays the same when lines are added above.
};

/// `line` counts from 1. One past the end of the text is taken for the last.
SourceLine examine_line(std::string_view text, int line);

} // namespace mixtune
