// A pure function from a model and a precision vector to new source text.
#pragma once

#include "passes/model/choice.h"
#include "passes/rewrite/kept_text.h"

#include <span>

namespace mixtune {

struct ChangedFile {
  FileId file; ///< `none` for a new file.
  std::string path;
  std::string text;
  std::vector<KeptText> kept;
};

/// How a patch is written, beyond what it does.
struct PatchStyle {
  std::string switch_macro; ///< Defining it gives the original program back. Empty for a plain patch.
  bool opt_in = false;      ///< The macro turns the patch on instead.
  /// By unit, or empty: why it stays fp64, where that is known. It becomes a comment where a reader would wonder.
  std::vector<std::string> wide_reasons;
};

/// The files that the vector changes, whole. `sources` is what read_sources() gives. Throws Error (usage) for an edit
/// that cannot follow the style's switch.
std::vector<ChangedFile> rewrite(const Model &model, std::span<const std::string> sources, const Vector &vector,
                                 const PatchStyle &style = {});

std::vector<ChangedFile> rewrite(const Model &model, std::span<const std::string> sources, const Choice &choice,
                                 const PatchStyle &style = {});

/// A unified diff with a/ and b/ paths and no "diff --git" line. Empty when nothing changed. `git_prefix` is the
/// folder that the paths start from, as named from the top of its git repository, such as "src/".
std::string make_patch(std::span<const std::string> sources, std::span<const ChangedFile> changes,
                       const std::string &git_prefix = {});

} // namespace mixtune
