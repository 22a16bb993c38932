// The text that a model was made from.
#pragma once

#include "passes/model/model.h"

#include <filesystem>

namespace mixtune {

/// The text of each of the model's files, empty for those that are not editable. Refuses a stale model.
std::vector<std::string> read_sources(const Model &model, const std::filesystem::path &root);

} // namespace mixtune
