// A patch that code which cannot be parsed here may not survive is off, unless the build defines a macro.
#pragma once

#include "passes/model/model.h"

namespace mixtune {

constexpr std::string_view opt_in_macro = "TUNED_PRECISION";
constexpr std::string_view opt_in_flag = "-DTUNED_PRECISION";
constexpr std::string_view opt_in_header_name = "mixtune_tuned.h";

/// Lifts the pins that only such code causes, and marks their units. Their precautions stay.
void lift_unread_pins(Model &model);

/// Whether the vector changes a unit that is so marked.
bool needs_opt_in(const Model &model, const Vector &vector);

bool is_opt_in_header(const std::string &path);

/// Whether such a patch is in the source already. It is then a precision switch of the project's own.
bool has_merged_opt_in(const Model &model);

} // namespace mixtune
