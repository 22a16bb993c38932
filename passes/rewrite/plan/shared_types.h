// A header that several sources include names its narrowed type, so that other code can follow it.
#pragma once

#include "passes/rewrite/plan/plan.h"

namespace mixtune {

constexpr const char *shared_type = "tuned_real";
constexpr const char *shared_datatype = "TUNED_REAL_MPI";
constexpr const char *shared_type_guard = "MIXTUNE_TUNED_REAL";

/// Puts that name in place of each `float` that the plan writes into such a header.
void name_shared_types(const Model &model, std::span<const std::string> sources, Plan &plan);

} // namespace mixtune
