// A copy of the user's tree in which their own build can run without reaching the original or trusting old products.
#pragma once

#include "tool/config/config.h"

namespace mixtune {

/// Copies Config::root to its mirrored place in `tree`. Build files that name the root by its absolute path name the
/// copy instead, objects count as out of date, and each CMake build folder is generated again from its cache.
/// No write through a link in the copy reaches a file of the user's, unless `writable` lists that.
void copy_tree(const Config &config, const std::filesystem::path &tree);

/// `text` with the root's absolute path leading into `tree`.
std::string point_at_copy(std::string text, const Config &config, const std::filesystem::path &tree);

} // namespace mixtune
