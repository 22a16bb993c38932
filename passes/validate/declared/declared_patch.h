// What the validator is told about a patch, and what it answers, as plain data.
#pragma once

#include "passes/rewrite/rewrite.h"

#include <string>
#include <string_view>
#include <vector>

namespace mixtune {

struct DeclaredFile {
  std::string path;           ///< Relative to the project's root.
  std::string original;       ///< Empty for a new file.
  std::string patched;        ///< Empty if the patch leaves the file alone.
  std::vector<KeptText> kept; ///< In the order of the patched text.
};

/// Every file that a patch could have changed. Any other file is a library's.
using DeclaredPatch = std::vector<DeclaredFile>;

/// `changes` are what rewrite() gave for these sources.
DeclaredPatch declare_patch(const Model &model, std::span<const std::string> sources,
                            std::span<const ChangedFile> changes);

/// Stands for the configuration that is built.
constexpr int own_configuration = -1;

/// Stands for the command of a fault that may take all sources to show.
constexpr int every_command = -1;

/// A difference that the patch did not declare.
struct PatchFault {
  int configuration = own_configuration; ///< Or one of the request's, by its index.
  int command = 0;                       ///< The compile command that shows it, by its index in the configuration.
  std::string path; ///< With `line`, a place in the original. For a library's code, the place that leads there.
  int line = 0;
  std::string effect; ///< Completes "the patch would ...".
};

/// These pass only between mixtune and its analyzer. They are CBOR, since a source need not be UTF-8.
std::string encode(const DeclaredPatch &patch);
std::string encode(const std::vector<PatchFault> &faults);

/// Both throw Error (usage).
DeclaredPatch decode_patch(std::string_view bytes);
std::vector<PatchFault> decode_faults(std::string_view bytes);

} // namespace mixtune
