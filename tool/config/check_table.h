// Reads a [[check]] table of mixtune.toml.
#pragma once

#include "tool/config/check.h"

#include <toml++/toml.h>

namespace mixtune {

/// `file` names the configuration in errors. Throws Error (usage) for an unknown key or a value of the wrong kind.
Check parse_check(const toml::table &values, const std::string &file);

} // namespace mixtune
