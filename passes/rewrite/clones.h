// Gives a function one copy for each distinct text that its instances need, or makes it a template.
#pragma once

#include "passes/rewrite/sites.h"

namespace mixtune {

/// Merges the edits of all instances into one list, with the copies inserted and each call naming its own.
std::vector<Edit> merge_instances(const Model &model, std::span<const std::string> sources, const Formats &formats,
                                  EditsByInstance edits, Definitions &definitions, Switch &names);

} // namespace mixtune
