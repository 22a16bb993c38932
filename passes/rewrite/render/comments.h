// Places the remarks of a plan as comments at the ends of lines. Moves no code to another line.
#pragma once

#include "passes/rewrite/plan/plan.h"
#include "passes/rewrite/render/text_edit.h"

namespace mixtune {

/// `edits` are all the others of the patch.
std::vector<TextEdit> render_remarks(std::span<const std::string> sources, std::span<const Comment> remarks,
                                     std::span<const TextEdit> edits);

} // namespace mixtune
