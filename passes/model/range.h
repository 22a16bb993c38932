// A stretch of source text.
#pragma once

#include "passes/model/ids.h"

namespace mixtune {

/// Bytes [begin, end) of one of the model's files.
struct Range {
  FileId file;
  int begin = 0;
  int end = 0;

  [[nodiscard]] bool contains(const Range &inner) const {
    return file == inner.file && begin <= inner.begin && inner.end <= end;
  }
  [[nodiscard]] Range at_begin() const { return {file, begin, begin}; }
  [[nodiscard]] Range at_end() const { return {file, end, end}; }

  auto operator<=>(const Range &) const = default;
};

} // namespace mixtune
