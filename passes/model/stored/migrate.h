// Brings the records of a saved model up to today's format.
#pragma once

#include "passes/model/model.h"
#include <nlohmann/json_fwd.hpp>
#include <string_view>

namespace mixtune {

/// The format that is written. Raise it, and add a step to migrate.cpp, whenever a released record changes.
constexpr int model_format = 4;

/// `list` is the key of the list that holds the record, such as "units".
void migrate_record(int format, std::string_view list, nlohmann::json &record);

/// Up to format 3, a model holds for the build's own configuration alone.
void add_unread_branches(int format, Model &model);

} // namespace mixtune
