// A table that names another configuration, in mixtune.toml or in precision.toml.
#pragma once

#include "tool/config/config.h"
#include "tool/config/table.h"

namespace mixtune {

/// Throws Error (usage).
BuildVariant parse_build_variant(const toml::table &values, const std::string &file);

} // namespace mixtune
