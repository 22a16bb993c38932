// The JSON forms of comparisons, for the files that store them. Only those few include this.
#pragma once

#include "support/dump_json.h"
#include "tool/results/judge/comparison.h"

#include <nlohmann/json.hpp>

namespace mixtune {

/// JSON has no infinity or NaN, so those are stored as strings.
nlohmann::json store_real(double value);
double load_real(const nlohmann::json &stored);

void to_json(nlohmann::json &out, const Comparison &comparison);
void from_json(const nlohmann::json &in, Comparison &comparison);

} // namespace mixtune
