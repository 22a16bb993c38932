// Memory that is seen as several types keeps a layout on which they all agree.
#pragma once

#include "passes/analyze/link/program.h"

namespace mixtune::analyze {

/// All the ways in which one class of slots is seen.
struct Uses {
  Format format = Format::follow; ///< Set if it is used as numbers.
  const View *foreign = nullptr;
  const View *numbers = nullptr;
  const View *table = nullptr;
  std::vector<const View *> objects;
  std::vector<std::pair<RecordId, const View *>> records; ///< Each once.

  [[nodiscard]] bool is_numeric() const { return format != Format::follow; }
};

/// By class, for those that have numbers or views. It points into the program's views.
std::map<SlotId, Uses> find_uses(const Facts &facts, const Program &program);

/// Whether one struct begins with all of the other.
bool is_prefix(const Record &first, const Record &second);

} // namespace mixtune::analyze
