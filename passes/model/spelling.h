// A type or a name that is written in another way for each format.
#pragma once

#include "passes/model/format.h"

#include <string>

namespace mixtune {

struct Spelling {
  std::string fp32;
  std::string fp64;

  /// A type's text in a 16-bit format is derived from that in fp32.
  [[nodiscard]] std::string in(Format format) const;
  [[nodiscard]] bool has_packed_forms() const { return in(Format::fp16) != fp32; }

  bool operator==(const Spelling &) const = default;
};

/// `float` and `double`.
inline Spelling keywords() { return {std::string(traits(Format::fp32).type), std::string(traits(Format::fp64).type)}; }

} // namespace mixtune
