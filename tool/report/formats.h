// Each report as text. One file makes each.
#pragma once

#include "tool/measure/outcome.h"

#include <filesystem>

namespace mixtune {

std::string json_report(const Outcome &outcome);
std::string html_report(const Outcome &outcome, const std::filesystem::path &folder);
std::string markdown_report(const Outcome &outcome);
std::string variables_csv(const Outcome &outcome);
std::string trials_csv(const Outcome &outcome);

} // namespace mixtune
