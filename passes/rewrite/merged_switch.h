// The switch of a patch that is already in the source, and the names that a new switch can have.
#pragma once

#include "passes/model/model.h"

#include <span>

namespace mixtune {

constexpr std::string_view switch_header_name = "mixtune_switch.h";

/// Throws Error (usage) unless defining `macro` can change nothing but the patch, and those merged with that switch.
void require_free_macro(const Model &model, std::span<const std::string> sources, const std::string &macro);

/// The switch of a patch that has been merged.
struct MergedSwitch {
  FileId header;
  std::string macro;
};

std::optional<MergedSwitch> find_merged_switch(const Model &model, std::span<const std::string> sources);

bool is_switch_header(const std::string &path);

/// The header's text with the macro defined, which builds as `-DMACRO` would under any build system.
std::string with_macro_defined(std::string_view header, std::string_view macro);

} // namespace mixtune
