// The text of a loop that sums in lanes.
#pragma once

#include "passes/rewrite/render/wording.h"

namespace mixtune {

/// Adds the loop's own edits to `written`, which must have all others in its body.
void write_lanes(std::string_view source, const Range &head, const edit::SumInLanes &lanes, Wording &wording,
                 std::vector<TextEdit> &written);

} // namespace mixtune
