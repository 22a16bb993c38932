// The text of mixtune.toml, and the values that it shares with the command line.
#pragma once

#include "tool/config/config.h"

namespace mixtune {

/// Checks keys and the kinds of values, and looks at no other file. Config::root is left as written, or empty.
Config parse_config(std::string_view text, const std::string &file);

/// Seconds, from "90", "90s", "10m" or "1h30m". `place` is for the error.
double parse_duration(const std::string &text, const std::string &place);

ObjectiveKind parse_objective(const std::string &name, const std::string &place);

Format parse_storage_format(const std::string &name, const std::string &place);

} // namespace mixtune
