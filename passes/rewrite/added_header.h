// The headers that a patch may add to a project.
#pragma once

#include "passes/rewrite/rewrite.h"

#include <set>

namespace mixtune {

constexpr std::string_view packed_header_name = "mixtune16.h";

/// What a patch with 16-bit storage carries.
std::string_view packed_header_text();

/// Includes the header in each of `files` that lacks it. Unless the project has it, adds it in the nearest folder that
/// holds them all. The header must include nothing, since it comes first.
void add_header(const Model &model, std::string_view name, std::string_view text, const std::set<FileId> &files,
                std::vector<ChangedFile> &changes);

} // namespace mixtune
