// What is decided about a program: its formats, and the ways in which its code is transformed beyond them.
#pragma once

#include "passes/model/transforms.h"

namespace mixtune {

/// A function works on narrow copies of buffers that stay wide.
struct CopyBuffers {
  const WorkingCopy *function = nullptr;
  std::vector<const Extent *> buffers;
};

using Transformation = std::variant<CopyBuffers, LoopChange, const Frame *>;

struct Choice {
  Formats formats;
  std::vector<Transformation> transformations;
};

/// What a vector of the search stands for. `model` must outlive the result.
Choice choose(const Model &model, const Vector &vector);

/// The vector's changes to the arithmetic, in the original formats.
Choice choose_without_narrowing(const Model &model, const Vector &vector);

/// What the emulator can stand for: the vector's formats, with every frame and no loop change.
Choice choose_as_emulated(const Model &model, const Vector &vector);

} // namespace mixtune
