// A made-up outcome of any size, for testing what the reports do with it.
#pragma once

#include "tool/measure/outcome.h"

namespace mixtune {

/// Text that would break out of HTML, XML, Markdown, CSV or a terminal if it were not escaped.
constexpr std::string_view hostile = "=</script><img src=x onerror=alert(1)>\"'|`\x1b[31m\xFF]]><!--";

/// One file of `count` variables, "v0" and on, one on each line of main(). Units hold two each. Every third unit
/// narrows, and every fifth of the rest is pinned. The last variable is a statement's compute format.
Outcome sample_outcome(int count, const std::string &file = "a.c");

} // namespace mixtune
