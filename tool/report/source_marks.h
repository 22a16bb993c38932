// Which words of a source file name which variables. The model has a place for each read and write, but it is that of
// the whole expression, so the name is looked for along that expression. A word that is in doubt stays unmarked.
#pragma once

#include "passes/model/model.h"

namespace mixtune {

/// A piece of a line.
struct SourcePiece {
  std::string_view text;
  VariableId variable; ///< `none` for plain text.
};

using SourceLine = std::vector<SourcePiece>;

/// The lines of `text`, which is that of `file`, without their line ends. The pieces point into `text`.
std::vector<SourceLine> mark_source(const Model &model, FileId file, std::string_view text);

} // namespace mixtune
