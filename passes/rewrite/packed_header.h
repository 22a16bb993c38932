// mixtune16.h, which a patch with 16-bit storage carries.
#pragma once

#include "passes/rewrite/rewrite.h"

#include <set>

namespace mixtune {

std::string_view packed_header_text();

/// Includes the header in each of `files` that lacks it, and adds it in the nearest folder that holds them all.
void add_packed_header(const Model &model, const std::set<FileId> &files, std::vector<ChangedFile> &changes);

} // namespace mixtune
