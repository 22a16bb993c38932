// The functions that a patch brings along, to convert numbers on their way to a file or to another buffer.
#pragma once

#include "passes/model/site.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/switch.h"

#include <span>

namespace mixtune {

/// The helper's definition, for a buffer in the format `memory` and a file in the other one. If the project has a
/// name of its own for that one, it is `file_type`.
std::string helper_text(Helper helper, Format memory, std::string_view file_type);

/// The name that such a helper has in place of `name`.
std::string with_file_type(std::string_view name, std::string_view file_type);

/// What stands in for memcpy between two formats. Its size counts the bytes of the target, or else of the source.
struct ConvertedCopy {
  Format target;
  Format source;
  bool counts_source;
  std::string_view target_type; ///< The project's own names for those formats, where they are to be used.
  std::string_view source_type;

  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string definition() const;
};

/// The definitions that a patch adds. Each stands once in a file, before its first use.
class Definitions {
public:
  /// Those that are added at one place keep their order.
  void add(const Range &place, const std::string &text);
  [[nodiscard]] std::vector<Edit> edits(std::span<const std::string> sources, const Switch &names) const;

private:
  std::vector<Edit> added_;
};

} // namespace mixtune
