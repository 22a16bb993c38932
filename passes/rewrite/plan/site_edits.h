// Turns a model's sites into edits, under one choice of formats.
#pragma once

#include "passes/rewrite/plan/plan.h"

#include <map>

namespace mixtune {

/// Edits by the instance of a cloned function that they belong to; under `none`, those that hold for all.
using EditsByInstance = std::map<InstanceId, std::vector<Edit>>;

/// The edits of every site, except for the names of called clones.
EditsByInstance site_edits(const Model &model, std::span<const std::string> sources, const Formats &formats);

} // namespace mixtune
