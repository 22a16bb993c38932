// Gives a function one copy for each distinct set of edits that its instances need, or makes it a template.
#pragma once

#include "passes/rewrite/plan/site_edits.h"

namespace mixtune {

/// Merges the edits of all instances into one plan, in which each call names its own copy.
Plan merge_instances(const Model &model, std::span<const std::string> sources, const Choice &choice,
                     EditsByInstance edits, bool templates);

} // namespace mixtune
