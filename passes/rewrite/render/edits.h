// The text of each edit of a plan.
#pragma once

#include "passes/rewrite/render/definitions.h"

#include <set>

namespace mixtune {

/// What edits need beside their own text.
struct Needs {
  Definitions definitions;
  std::set<FileId> packed_files; ///< Those that name a type or function of mixtune16.h.
};

std::vector<TextEdit> render_edits(const Model &model, std::span<const std::string> sources,
                                   std::span<const Edit> edits, Wording &wording, Needs &needs);

} // namespace mixtune
